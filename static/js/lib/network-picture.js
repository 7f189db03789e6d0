// Draws a whole network on a canvas, from the values and links that the server computed.
import { isRefusal, classSymbols } from "./classes.js";
import { el, sharpContext } from "./dom.js";
import { sum } from "./format.js";
import { say } from "./say.js";
import { colour, paint, decodeTiles } from "./tiles.js";

const FONT = getComputedStyle(document.documentElement).fontFamily;
const [AMBER, BLUE, TEXT, SOFT_TEXT] = ["#ffb23e", "#46a5ff", "#eef0fa", "#a3aac6"];
const TITLES = {
  input: say("Input"),
  conv: say("Convolution"),
  dense: say("Dense"),
  output: say("Output"),
};
// An output shows its symbol or its name only if it has this many pixels for it.
const MIN_SYMBOL_SIZE = 14;
const MIN_NAME_WIDTH = 30;
// Each sort of stage gets its share of the length, and has a largest size for its cells in pixels.
const LENGTH_SHARE = { input: 1, conv: 1.15, dense: 0.8, output: 0.55, named: 1.1 };
const MAX_CELL_SIZE = { input: 150, conv: 64, dense: 26, output: 34, named: 34 };
const LABEL_HEIGHT = 38;
const MAX_OUTPUTS_IN_LINE = 16; // More outputs than this are drawn as a grid.
const FINGERTIP = 12; // A pointer may miss a unit by this many pixels.

/** A picture of a network, which repaints itself when its canvas changes size. */
export class NetworkPicture {
  stages = [];
  layout = [];
  #marks = {};
  #reply = null;
  #atlases = []; // for each stage, a canvas with all of its maps at one pixel a value

  constructor(canvas) {
    this.canvas = canvas;
    new ResizeObserver(() => this.#paint()).observe(canvas);
  }

  /** Show a reply of /inspect. Outline the `chosen` [stage, unit], and cross out those in `off`. */
  show(reply, { chosen = null, off = [] } = {}) {
    const isBlank = !reply.logits;
    this.stages = reply.layers.map(({ kind, values, links = [] }) => {
      const tiles = decodeTiles(values);
      if (isBlank) tiles.values.fill(0);
      const names = kind === "output" && !classSymbols(reply) ? reply.classes : null;
      return { kind, tiles, names, links: isBlank ? [] : links };
    });
    this.#reply = reply;
    this.#marks = { chosen, off };
    this.#paint();
  }

  /** Return the [stage, unit] under a pointer event, or null. */
  unitUnder({ offsetX, offsetY }) {
    return findUnit(this.layout, offsetX, offsetY);
  }

  #paint() {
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
    const inputPixel = (index) => ({
      x: before[0].x + (((index % input.width) + 0.5) / input.width - 0.5) * before[0].width,
      y:
        before[0].y +
        ((Math.floor(index / input.width) + 0.5) / input.height - 0.5) * before[0].height,
    });
    const pointIn = ({ x, y, width, height }, offset) =>
      runsAcross ? { x: x + offset * width, y } : { x, y: y + offset * height };
    const strongest = Math.max(...links.map(([, , share]) => Math.abs(share)));
    for (const [source, target, share] of links) {
      const from =
        index === 1 && kind !== "conv" ? inputPixel(source) : pointIn(before[source], 0.45);
      const to = pointIn(cells[target], -0.45);
      const [midX, midY] = [(from.x + to.x) / 2, (from.y + to.y) / 2];
      const controlPoints = runsAcross ? [midX, from.y, midX, to.y] : [from.x, midY, to.x, midY];
      const strength = Math.abs(share) / strongest;
      context.strokeStyle = share > 0 ? AMBER : BLUE;
      context.globalAlpha = 0.12 + 0.6 * strength;
      context.lineWidth = 0.5 + 1.2 * strength;
      context.beginPath();
      context.moveTo(from.x, from.y);
      context.bezierCurveTo(...controlPoints, to.x, to.y);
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

function paintDisc(context, x, y, radius, fill) {
  context.fillStyle = fill;
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.fill();
}

function paintNeurons(context, { values }, cells) {
  cells.forEach(({ x, y, width }, unit) =>
    paintDisc(context, x, y, width * 0.42, colour(values[unit])),
  );
}

function paintOutputs(context, reply, { cells, nameWidth, runsAcross }) {
  const symbols = classSymbols(reply);
  cells.forEach(({ x, y, width: size }, unit) => {
    const share = reply.shares ? reply.outputs[unit] : 0;
    if (share > 0.05) {
      const glow = context.createRadialGradient(x, y, size / 3, x, y, size);
      glow.addColorStop(0, `rgb(255 178 62 / ${0.55 * share})`);
      glow.addColorStop(1, "rgb(255 178 62 / 0)");
      paintDisc(context, x, y, size, glow);
    }
    paintDisc(context, x, y, size / 2, colour(88 * share));
    if (symbols && size >= MIN_SYMBOL_SIZE) {
      context.font = `650 ${size * 0.52}px ${FONT}`;
      context.fillStyle = share > 0.55 ? "#241500" : isRefusal(reply, unit) ? SOFT_TEXT : TEXT;
      context.fillText(symbols[unit], x, y + 1);
    } else if (nameWidth >= MIN_NAME_WIDTH) {
      context.font = `600 12px ${FONT}`;
      context.fillStyle = share > 0.55 ? AMBER : TEXT;
      const name = truncate(context, reply.classes[unit], nameWidth);
      if (runsAcross)
        context.fillText(name, x + size / 2 + 7 + context.measureText(name).width / 2, y);
      else context.fillText(name, x, y + size / 2 + 12);
    }
  });
}

/** Return the text, cut short with an ellipsis if it is wider than `width`. */
function truncate(context, text, width) {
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
        ? truncate(context, reply.classes[reply.answer], 0.7 * width)
        : "softmax",
  }[kind];
  const lines = [TITLES[kind], detail];
  (isStacked ? lines : [lines.join(": ")]).forEach((line, index) => {
    context.font = `${index || !isStacked ? 400 : 600} ${index ? 11 : 12}px ${FONT}`;
    context.fillStyle = index || !isStacked ? SOFT_TEXT : TEXT;
    Object.assign(context, { strokeStyle: "#10142a", lineWidth: 5, lineJoin: "round" });
    // On a phone the links pass behind the label, so it gets a dark outline.
    if (!isStacked) context.strokeText(line, x, y + 15 * index, width);
    context.fillText(line, x, y + 15 * index, width);
  });
}

/**
 * Return the layout of each stage: where its `label` goes, and its `cells`. A cell is { x, y,
 * width, height } around its centre. Outputs with `names` also get a `nameWidth`. The stages run
 * from left to right, or from top to bottom on a phone.
 */
function layOut(stages, width, height) {
  const runsAcross = width > height;
  const isInLine = ({ kind, tiles }) => kind === "output" && tiles.count <= MAX_OUTPUTS_IN_LINE;
  const sortOf = (stage) =>
    stage.kind === "output" && (stage.names || !isInLine(stage)) ? "named" : stage.kind;
  const total = sum(stages.map((stage) => LENGTH_SHARE[sortOf(stage)]));
  let used = 0;
  return stages.map((stage) => {
    const sort = sortOf(stage);
    const [start, share] = [used / total, LENGTH_SHARE[sort] / total];
    used += LENGTH_SHARE[sort];
    const centre = runsAcross
      ? { x: (start + share / 2) * width, y: (height - LABEL_HEIGHT) / 2 }
      : { x: width / 2, y: (start + share / 2) * height + 9 };
    const room = runsAcross
      ? [share * width * (sort === "output" ? 1 : 0.76), height - LABEL_HEIGHT - 8]
      : [width, share * height - 26];
    const label = runsAcross
      ? { x: centre.x, y: height - 22, width: share * width - 8, isStacked: true }
      : { x: centre.x, y: start * height + 14, width, isStacked: false };
    const columns = isInLine(stage) ? (runsAcross ? 1 : stage.tiles.count) : undefined;
    const grid = arrangeInGrid(stage.tiles, centre, room, MAX_CELL_SIZE[sort], columns);
    const named =
      stage.names &&
      isInLine(stage) &&
      makeRoomForNames(grid.cells, share * width, width, runsAcross);
    return { ...grid, ...named, label, runsAcross };
  });
}

/** Move the outputs so that their names fit beside them, or under them on a phone. */
function makeRoomForNames(cells, columnWidth, width, runsAcross) {
  const size = cells[0].width;
  if (runsAcross) {
    const shifted = cells.map((cell) => ({ ...cell, x: cell.x - columnWidth / 2 + size }));
    return { cells: shifted, nameWidth: columnWidth - 1.5 * size - 10 };
  }
  const pitch = width / cells.length;
  const spread = cells.map((cell, index) => ({
    ...cell,
    x: (index + 0.5) * pitch,
    y: cell.y - 10,
  }));
  return { cells: spread, nameWidth: pitch - 4 };
}

/** Arrange a stage's tiles in the number of columns that lets them be largest. */
function arrangeInGrid(tiles, centre, [width, height], maxCellSize, fixedColumns) {
  const { count } = tiles;
  // Maps lie one of their own pixels apart, as `paint` lays them out.
  const gap = tiles.width * tiles.height > 1 ? 1 : 0.16;
  const [across, down] = [tiles.width + gap, tiles.height + gap];
  const zoomWith = (columns) =>
    Math.min(
      width / columns / across,
      height / Math.ceil(count / columns) / down,
      maxCellSize / Math.max(across, down),
    );
  const choices = Array.from({ length: count }, (_, index) => index + 1);
  if (width > height) choices.reverse();
  const columns =
    fixedColumns ?? choices.reduce((best, next) => (zoomWith(next) > zoomWith(best) ? next : best));
  const [zoom, rows] = [Math.max(zoomWith(columns), 0.5 / across), Math.ceil(count / columns)];
  const cells = Array.from({ length: count }, (_, index) => ({
    x: centre.x + ((index % columns) - (columns - 1) / 2) * across * zoom,
    y: centre.y + (Math.floor(index / columns) - (rows - 1) / 2) * down * zoom,
    width: tiles.width * zoom,
    height: tiles.height * zoom,
  }));
  return { cells, columns };
}

/** Return the [stage, unit] nearest to a point, or null if none is within a fingertip of it. */
function findUnit(layout, x, y) {
  let best = { gap: FINGERTIP, unit: null };
  layout.forEach(({ cells }, stage) =>
    cells.forEach((cell, unit) => {
      const gap = Math.max(
        Math.abs(cell.x - x) - cell.width / 2,
        Math.abs(cell.y - y) - cell.height / 2,
      );
      if (stage > 0 && gap < best.gap) best = { gap, unit: [stage, unit] };
    }),
  );
  return best.unit;
}
