// Works out where each stage of a network and each of its units is drawn. The stages run from left
// to right, or from top to bottom on a phone.

// Each sort of stage gets its share of the length, and has a largest size for its cells in pixels.
const LENGTH_SHARE = { input: 1, conv: 1.15, dense: 0.8, output: 0.55, named: 1.1 };
const MAX_CELL_SIZE = { input: 150, conv: 64, dense: 26, output: 34, named: 34 };
const LABEL_HEIGHT = 38;
const MAX_OUTPUTS_IN_LINE = 16; // More outputs than this are drawn as a grid.
const FINGERTIP = 12; // A pointer may miss a unit by this many pixels.

/**
 * Return the layout of each stage: where its `label` goes, and its `cells`. A cell is { x, y,
 * width, height } around its centre. Outputs with `names` also get a `nameWidth`.
 */
export function layOut(stages, width, height) {
  const runsAcross = width > height;
  const isInLine = ({ kind, tiles }) => kind === "output" && tiles.count <= MAX_OUTPUTS_IN_LINE;
  const sortOf = (stage) =>
    stage.kind === "output" && (stage.names || !isInLine(stage)) ? "named" : stage.kind;
  const total = stages.reduce((sum, stage) => sum + LENGTH_SHARE[sortOf(stage)], 0);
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
  // Maps lie one of their own pixels ashare, as `paint` lays them out.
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
export function findUnit(layout, x, y) {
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
