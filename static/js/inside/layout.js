// Where each stage and each of its units goes. The network runs across, or down on a phone.

const ROOM = { input: 1, conv: 1.15, dense: 0.8, output: 0.55 };
const LARGEST_CELL = { input: 150, conv: 64, dense: 26, output: 34 };
const LABEL_HEIGHT = 38;

/** For each stage, its `cells` as { x, y, size } around their centres, and its `label`'s place. */
export function layOut(stages, width, height) {
  const runsAcross = width > height;
  const total = stages.reduce((sum, { kind }) => sum + ROOM[kind], 0);
  let used = 0;
  return stages.map(({ kind, tiles }) => {
    const [start, share] = [used / total, ROOM[kind] / total];
    used += ROOM[kind];
    const area = runsAcross
      ? { x: (start + share / 2) * width, y: (height - LABEL_HEIGHT) / 2 }
      : { x: width / 2, y: (start + share / 2) * height + 9 };
    const room = runsAcross
      ? [share * width * (kind === "output" ? 1 : 0.76), height - LABEL_HEIGHT - 8]
      : [width, share * height - 26];
    const label = runsAcross
      ? { x: area.x, y: height - 22, width: share * width - 8, isStacked: true }
      : { x: area.x, y: start * height + 14, width, isStacked: false };
    const columns = kind === "output" ? (runsAcross ? 1 : tiles.count) : undefined;
    // Maps lie one of their own pixels apart, as `paint` lays them out.
    const fill = tiles.width > 1 ? tiles.width / (tiles.width + 1) : 0.86;
    return {
      ...grid(tiles.count, area, room, LARGEST_CELL[kind], fill, columns),
      label,
      runsAcross,
    };
  });
}

function grid(count, centre, [width, height], largest, fill, fixedColumns) {
  const pitchWith = (columns) =>
    Math.min(width / columns, height / Math.ceil(count / columns), largest);
  const choices = Array.from({ length: count }, (_, index) => index + 1);
  if (width > height) choices.reverse();
  const columns =
    fixedColumns ??
    choices.reduce((best, next) => (pitchWith(next) > pitchWith(best) ? next : best));
  const [pitch, rows] = [Math.max(pitchWith(columns), 0.5), Math.ceil(count / columns)];
  const cells = Array.from({ length: count }, (_, index) => ({
    x: centre.x + ((index % columns) - (columns - 1) / 2) * pitch,
    y: centre.y + (Math.floor(index / columns) - (rows - 1) / 2) * pitch,
    size: pitch * fill,
  }));
  return { cells, columns };
}

/** The [stage, unit] nearest to a point, if any is within a fingertip of it. */
export function unitAt(layout, x, y) {
  let best = { gap: 12, unit: null };
  layout.forEach(({ cells }, stage) =>
    cells.forEach((cell, unit) => {
      const gap = Math.max(Math.abs(cell.x - x), Math.abs(cell.y - y)) - cell.size / 2;
      if (stage > 0 && gap < best.gap) best = { gap, unit: [stage, unit] };
    }),
  );
  return best.unit;
}
