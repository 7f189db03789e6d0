// The whole network on a canvas. It draws what the server computed, and computes nothing.
import { isRefusal, symbolsOf } from "./classes.js";
import { el, sharpContext } from "./dom.js";
import { say } from "./say.js";
import { colour, paint, unpack } from "./tiles.js";
import { layOut, unitAt } from "./network-layout.js";

const FONT = getComputedStyle(document.documentElement).fontFamily;
const [FOR, AGAINST, PALE, SOFT] = ["#ffb23e", "#46a5ff", "#eef0fa", "#a3aac6"];
const TITLES = {
  input: say("Input"),
  conv: say("Convolution"),
  dense: say("Dense"),
  output: say("Output"),
};
const SMALLEST_LETTERED_DISC = 14;
const NARROWEST_NAME = 30;

export class NetworkPicture {
  stages = [];
  layout = [];
  #marks = {};
  #reply = null;
  #atlases = [];

  constructor(canvas) {
    this.canvas = canvas;
    new ResizeObserver(() => this.paint()).observe(canvas);
  }

  /** `chosen` is a [stage, unit] to outline, and `off` has those to cross out. */
  show(reply, { chosen = null, off = [] } = {}) {
    const isBlank = !reply.logits;
    this.stages = reply.layers.map(({ kind, values, links = [] }) => {
      const tiles = unpack(values);
      if (isBlank) tiles.values.fill(0);
      const names = kind === "output" && !symbolsOf(reply) ? reply.classes : null;
      return { kind, tiles, names, links: isBlank ? [] : links };
    });
    this.#reply = reply;
    this.#marks = { chosen, off };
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
      if (stage.tiles.width * stage.tiles.height === 1) paintNeurons(context, stage.tiles, cells);
      else this.#paintMaps(context, stage, index);
    });
    this.stages.forEach((_, index) => index && this.#paintLinks(context, index));
    this.stages.forEach((stage, index) =>
      paintLabel(context, stage, this.layout[index].label, this.#reply),
    );
    paintOutputs(context, this.#reply, this.layout.at(-1));
    this.#paintMarks(context);
  }

  #paintMaps(context, { tiles }, index) {
    const { cells, columns } = this.layout[index];
    const atlas = paint((this.#atlases[index] ??= el("canvas")), tiles, columns);
    const { x, y, width, height } = cells[0];
    const zoom = width / tiles.width;
    context.imageSmoothingEnabled = false;
    context.drawImage(
      atlas,
      x - width / 2,
      y - height / 2,
      zoom * atlas.width,
      zoom * atlas.height,
    );
  }

  #paintLinks(context, index) {
    const { links, kind } = this.stages[index];
    const { cells, runsAcross } = this.layout[index];
    const before = this.layout[index - 1].cells;
    const input = this.stages[0].tiles;
    const pixel = (at) => ({
      x: before[0].x + (((at % input.width) + 0.5) / input.width - 0.5) * before[0].width,
      y:
        before[0].y +
        ((Math.floor(at / input.width) + 0.5) / input.height - 0.5) * before[0].height,
    });
    const edge = ({ x, y, width, height }, part) =>
      runsAcross ? { x: x + part * width, y } : { x, y: y + part * height };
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
    const { chosen, off } = this.#marks;
    const cellOf = ([stage, unit]) => this.layout[stage]?.cells[unit];
    Object.assign(context, { strokeStyle: "#fff", lineWidth: 1.6 });
    context.beginPath();
    for (const { x, y, width, height } of off.map(cellOf).filter(Boolean)) {
      for (const slope of [-1, 1]) {
        context.moveTo(x - width / 3, y - (slope * height) / 3);
        context.lineTo(x + width / 3, y + (slope * height) / 3);
      }
    }
    if (chosen && cellOf(chosen)) {
      const { x, y, width, height } = cellOf(chosen);
      context.roundRect(x - width / 2 - 2, y - height / 2 - 2, width + 4, height + 4, 5);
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
  cells.forEach(({ x, y, width }, unit) => disc(context, x, y, width * 0.42, colour(values[unit])));
}

function paintOutputs(context, reply, { cells, nameWidth, runsAcross }) {
  const symbols = symbolsOf(reply);
  cells.forEach(({ x, y, width: size }, unit) => {
    const share = reply.shares ? reply.outputs[unit] : 0;
    if (share > 0.05) {
      const glow = context.createRadialGradient(x, y, size / 3, x, y, size);
      glow.addColorStop(0, `rgb(255 178 62 / ${0.55 * share})`);
      glow.addColorStop(1, "rgb(255 178 62 / 0)");
      disc(context, x, y, size, glow);
    }
    disc(context, x, y, size / 2, colour(88 * share));
    if (symbols && size >= SMALLEST_LETTERED_DISC) {
      context.font = `650 ${size * 0.52}px ${FONT}`;
      context.fillStyle = share > 0.55 ? "#241500" : isRefusal(reply, unit) ? SOFT : PALE;
      context.fillText(symbols[unit], x, y + 1);
    } else if (nameWidth >= NARROWEST_NAME) {
      context.font = `600 12px ${FONT}`;
      context.fillStyle = share > 0.55 ? FOR : PALE;
      const name = shortened(context, reply.classes[unit], nameWidth);
      if (runsAcross)
        context.fillText(name, x + size / 2 + 7 + context.measureText(name).width / 2, y);
      else context.fillText(name, x, y + size / 2 + 12);
    }
  });
}

function shortened(context, text, width) {
  const fits = (tried) => context.measureText(tried).width <= width;
  if (fits(text)) return text;
  const letters = [...text].slice(0, 40);
  while (letters.length > 1 && !fits(`${letters.join("")}…`)) letters.pop();
  return `${letters.join("")}…`;
}

function paintLabel(context, { kind, tiles, names }, { x, y, width, isStacked }, reply) {
  const { count: part, total: whole } = tiles;
  const count = part < whole ? say("{part} of {whole}", { part, whole }) : whole;
  const side = `${tiles.width}×${tiles.height}`;
  const detail = {
    input: say("{side} pixels", { side }),
    conv: say("{count} maps, {side}", { count, side }),
    dense: say("{count} neurons", { count }),
    output:
      names && reply.shares
        ? shortened(context, reply.classes[reply.answer], 0.7 * width)
        : "softmax",
  }[kind];
  const lines = [TITLES[kind], detail];
  (isStacked ? lines : [lines.join(": ")]).forEach((line, index) => {
    context.font = `${index || !isStacked ? 400 : 600} ${index ? 11 : 12}px ${FONT}`;
    context.fillStyle = index || !isStacked ? SOFT : PALE;
    Object.assign(context, { strokeStyle: "#10142a", lineWidth: 5, lineJoin: "round" });
    if (!isStacked) context.strokeText(line, x, y + 15 * index, width); // Clears the links from behind it.
    context.fillText(line, x, y + 15 * index, width);
  });
}
