// Numbers as people read them.

export const count = (number) => Math.round(number).toLocaleString("en");
export const fixed = (number, digits = 3) => number.toFixed(digits).replace("-", "−");
export const percent = (share, digits = 1) => `${(100 * share).toFixed(digits)}%`;
export const className = (index) => (index < 10 ? String(index) : "?");

export function duration(seconds) {
  if (seconds < 100) return `${seconds.toFixed(1)} s`;
  return `${Math.round(seconds / 60)} min`;
}

export function significant(number) {
  const isPlain = number === 0 || (number >= 0.001 && number < 100_000);
  return isPlain ? String(Number(number.toPrecision(5))) : number.toExponential(3);
}
