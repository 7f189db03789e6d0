// Where each stage and each of its units goes. The network runs across, or down on a phone.

const ROOM = { input: 1, conv: 1.15, dense: 0.8, output: 0.55, named: 1.1 };
const LARGEST_CELL = { input: 150, conv: 64, dense: 26, output: 34, named: 34 };
const LABEL_HEIGHT = 38;
const MAX_IN_A_LINE = 16; // outputs

/**
 * For each stage, its `cells` as { x, y, width, height } around their centres, and its `label`'s
 * place. Outputs that have `names` get the width that each name may take, if there is room.
 */
export function layOut(stages, width, height) {
  const runsAcross = width > height;
  const isInLine = ({ kind, tiles }) => kind === "output" && tiles.count <= MAX_IN_A_LINE;
  const sortOf = (stage) =>
    stage.kind === "output" && (stage.names || !isInLine(stage)) ? "named" : stage.kind;
  const total = stages.reduce((sum, stage) => sum + ROOM[sortOf(stage)], 0);
  let used = 0;
  return stages.map((stage) => {
    const sort = sortOf(stage);
    const [start, part] = [used / total, ROOM[sort] / total];
    used += ROOM[sort];
    const centre = runsAcross
      ? { x: (start + part / 2) * width, y: (height - LABEL_HEIGHT) / 2 }
      : { x: width / 2, y: (start + part / 2) * height + 9 };
    const room = runsAcross
      ? [part * width * (sort === "output" ? 1 : 0.76), height - LABEL_HEIGHT - 8]
      : [width, part * height - 26];
    const label = runsAcross
      ? { x: centre.x, y: height - 22, width: part * width - 8, isStacked: true }
      : { x: centre.x, y: start * height + 14, width, isStacked: false };
    const columns = isInLine(stage) ? (runsAcross ? 1 : stage.tiles.count) : undefined;
    const placed = grid(stage.tiles, centre, room, LARGEST_CELL[sort], columns);
    const named =
      stage.names &&
      isInLine(stage) &&
      makeRoomForNames(placed.cells, part * width, width, runsAcross);
    return { ...placed, ...named, label, runsAcross };
  });
}

/** Across, names stand beside their discs. Down, they stand under them. */
function makeRoomForNames(cells, columnWidth, width, runsAcross) {
  const size = cells[0].width;
  if (runsAcross) {
    const shifted = cells.map((cell) => ({ ...cell, x: cell.x - columnWidth / 2 + size }));
    return { cells: shifted, nameWidth: columnWidth - 1.5 * size - 10 };
  }
  const pitch = width / cells.length;
  const spread = cells.map((cell, at) => ({ ...cell, x: (at + 0.5) * pitch, y: cell.y - 10 }));
  return { cells: spread, nameWidth: pitch - 4 };
}

function grid(tiles, centre, [width, height], largest, fixedColumns) {
  const { count } = tiles;
  // Maps lie one of their own pixels apart, as `paint` lays them out.
  const gap = tiles.width * tiles.height > 1 ? 1 : 0.16;
  const [across, down] = [tiles.width + gap, tiles.height + gap];
  const zoomWith = (columns) =>
    Math.min(
      width / columns / across,
      height / Math.ceil(count / columns) / down,
      largest / Math.max(across, down),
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

/** The [stage, unit] nearest to a point, if any is within a fingertip of it. */
export function unitAt(layout, x, y) {
  let best = { gap: 12, unit: null };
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
