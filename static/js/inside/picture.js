// The whole network on a canvas. It draws what the server computed, and computes nothing.
import { el, sharpContext } from "../lib/dom.js";
import { colour, paint, unpack } from "../lib/tiles.js";
import { layOut, unitAt } from "./layout.js";

const FONT = getComputedStyle(document.documentElement).fontFamily;
const [FOR, AGAINST, PALE, SOFT] = ["#ffb23e", "#46a5ff", "#eef0fa", "#a3aac6"];
const TITLES = { input: "Input", conv: "Convolution", dense: "Dense", output: "Output" };
const OUTPUT_LABELS = [..."0123456789", "?", "…"];

export class NetworkPicture {
  stages = [];
  layout = [];
  chosen = null; // [stage, unit]
  off = [];
  #outputs = [];
  #atlases = [];

  constructor(canvas) {
    this.canvas = canvas;
    new ResizeObserver(() => this.paint()).observe(canvas);
  }

  show({ layers, outputs, status }, { isDrawing }) {
    const isBlank = status === "empty";
    this.stages = layers.map(({ kind, values, links = [] }) => {
      const tiles = unpack(values);
      if (isBlank) tiles.values.fill(0);
      return { kind, tiles, links: isBlank ? [] : links };
    });
    // A half-drawn digit is no digit yet, and that is not worth flashing.
    this.#outputs = outputs.map((share, unit) => (isBlank || (isDrawing && unit > 9) ? 0 : share));
    this.paint();
  }

  unitUnder({ offsetX, offsetY }) {
    return unitAt(this.layout, offsetX, offsetY);
  }

  paint() {
    if (!this.canvas.clientWidth || !this.stages.length) return;
    const context = sharpContext(this.canvas);
    this.layout = layOut(this.stages, this.canvas.clientWidth, this.canvas.clientHeight);
    Object.assign(context, { textAlign: "center", textBaseline: "middle" });
    this.stages.forEach((stage, index) => {
      const { cells } = this.layout[index];
      if (stage.kind === "output") return;
      if (stage.tiles.width === 1) paintNeurons(context, stage.tiles, cells);
      else this.#paintMaps(context, stage, index);
    });
    this.stages.forEach((_, index) => index && this.#paintLinks(context, index));
    this.stages.forEach((stage, index) => paintLabel(context, stage, this.layout[index].label));
    paintOutputs(context, this.#outputs, this.layout.at(-1).cells);
    this.#paintMarks(context);
  }

  #paintMaps(context, { tiles }, index) {
    const { cells, columns } = this.layout[index];
    const atlas = paint((this.#atlases[index] ??= el("canvas")), tiles, columns);
    const { x, y, size } = cells[0];
    const zoom = size / tiles.width;
    context.imageSmoothingEnabled = false;
    context.drawImage(atlas, x - size / 2, y - size / 2, zoom * atlas.width, zoom * atlas.height);
  }

  #paintLinks(context, index) {
    const { links, kind } = this.stages[index];
    const { cells, runsAcross } = this.layout[index];
    const before = this.layout[index - 1].cells;
    const side = this.stages[0].tiles.width;
    const pixel = (at) => ({
      x: before[0].x + (((at % side) + 0.5) / side - 0.5) * before[0].size,
      y: before[0].y + ((Math.floor(at / side) + 0.5) / side - 0.5) * before[0].size,
    });
    const edge = ({ x, y, size }, part) =>
      runsAcross ? { x: x + part * size, y } : { x, y: y + part * size };
    const strongest = Math.max(...links.map(([, , share]) => Math.abs(share)));
    for (const [source, target, share] of links) {
      const from = index === 1 && kind !== "conv" ? pixel(source) : edge(before[source], 0.45);
      const to = edge(cells[target], -0.45);
      const [midX, midY] = [(from.x + to.x) / 2, (from.y + to.y) / 2];
      const bends = runsAcross ? [midX, from.y, midX, to.y] : [from.x, midY, to.x, midY];
      const strength = Math.abs(share) / strongest;
      context.strokeStyle = share > 0 ? FOR : AGAINST;
      context.globalAlpha = 0.12 + 0.6 * strength;
      context.lineWidth = 0.5 + 1.2 * strength;
      context.beginPath();
      context.moveTo(from.x, from.y);
      context.bezierCurveTo(...bends, to.x, to.y);
      context.stroke();
    }
    context.globalAlpha = 1;
  }

  #paintMarks(context) {
    const cellOf = ([stage, unit]) => this.layout[stage]?.cells[unit];
    Object.assign(context, { strokeStyle: "#fff", lineWidth: 1.6 });
    context.beginPath();
    for (const { x, y, size } of this.off.map(cellOf).filter(Boolean)) {
      for (const slope of [-1, 1]) {
        context.moveTo(x - size / 3, y - (slope * size) / 3);
        context.lineTo(x + size / 3, y + (slope * size) / 3);
      }
    }
    if (this.chosen && cellOf(this.chosen)) {
      const { x, y, size } = cellOf(this.chosen);
      context.roundRect(x - size / 2 - 2, y - size / 2 - 2, size + 4, size + 4, 5);
    }
    context.stroke();
  }
}

function disc(context, x, y, radius, fill) {
  context.fillStyle = fill;
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.fill();
}

function paintNeurons(context, { values }, cells) {
  cells.forEach(({ x, y, size }, unit) => disc(context, x, y, size * 0.42, colour(values[unit])));
}

function paintOutputs(context, shares, cells) {
  cells.forEach(({ x, y, size }, unit) => {
    const share = shares[unit];
    if (share > 0.05) {
      const glow = context.createRadialGradient(x, y, size / 3, x, y, size);
      glow.addColorStop(0, `rgb(255 178 62 / ${0.55 * share})`);
      glow.addColorStop(1, "rgb(255 178 62 / 0)");
      disc(context, x, y, size, glow);
    }
    disc(context, x, y, size / 2, colour(88 * share));
    context.font = `650 ${size * 0.52}px ${FONT}`;
    context.fillStyle = share > 0.55 ? "#241500" : unit > 9 ? SOFT : PALE;
    context.fillText(OUTPUT_LABELS[unit], x, y + 1);
  });
}

function paintLabel(context, { kind, tiles }, { x, y, width, isStacked }) {
  const number = tiles.count < tiles.total ? `${tiles.count} of ${tiles.total}` : tiles.total;
  const side = `${tiles.width}×${tiles.height}`;
  const detail = {
    input: `${side} pixels`,
    conv: `${number} maps, ${side}`,
    dense: `${number} neurons`,
  }[kind];
  const lines = [TITLES[kind], detail ?? "softmax"];
  (isStacked ? lines : [lines.join(": ")]).forEach((line, index) => {
    context.font = `${index || !isStacked ? 400 : 600} ${index ? 11 : 12}px ${FONT}`;
    context.fillStyle = index || !isStacked ? SOFT : PALE;
    Object.assign(context, { strokeStyle: "#10142a", lineWidth: 5, lineJoin: "round" });
    if (!isStacked) context.strokeText(line, x, y + 15 * index, width); // Clears the links from behind it.
    context.fillText(line, x, y + 15 * index, width);
  });
}
