// Formats numbers for people to read, in the page's language.
import { LANGUAGE } from "./say.js";

const DECIMAL_MARK = (0.5).toLocaleString(LANGUAGE)[1];
const PERCENT_SIGN = (0).toLocaleString(LANGUAGE, { style: "percent" }).replace("0", "");
const localise = (english) => english.replace(".", DECIMAL_MARK);

/** Format a whole number with its thousands grouped, as in 60,000. */
export const count = (number) => Math.round(number).toLocaleString(LANGUAGE, { useGrouping: true });

/** Format a number with a fixed count of decimals. */
export const fixed = (number, digits = 3) => localise(number.toFixed(digits)).replace("-", "−");

/** Format a fraction from 0 to 1 as a percentage. */
export const percent = (share, digits = 1) =>
  localise((100 * share).toFixed(digits)) + PERCENT_SIGN;

/** Return a digit model's class as one character. */
export const className = (index) => (index < 10 ? String(index) : "?");

/** Format a time in seconds, or in minutes if it is long. */
export function duration(seconds) {
  if (seconds < 100) return `${fixed(seconds, 1)} s`;
  return `${Math.round(seconds / 60)} min`;
}

/** Format a positive number to five significant digits, with an exponent if it is extreme. */
export function significant(number) {
  const isPlain = number === 0 || (number >= 0.001 && number < 100_000);
  return localise(isPlain ? String(Number(number.toPrecision(5))) : number.toExponential(3));
}

/** Format a number of any size, with all of its whole part and only the decimals that matter. */
export function compactNumber(number) {
  const size = Math.abs(number);
  if (size >= 1000 && size < 1e9) return count(number).replace("-", "−");
  return (number < 0 ? "−" : "") + significant(Number(size.toPrecision(size < 1 ? 3 : 4)));
}

/**
 * Round the parts of a sum so that, as printed, they still add up to the rounded sum. The part at
 * `alone` is rounded by itself, since it is also printed elsewhere.
 */
export function roundTogether(parts, decimals, alone) {
  const exact = parts.map((part) => part * 10 ** decimals);
  const rounded = exact.map((part, at) => (at === alone ? Math.round(part) : Math.floor(part)));
  const missing = Math.round(sum(exact)) - sum(rounded);
  const remainder = (index) => exact[index] - rounded[index];
  const byRemainder = [...parts.keys()]
    .filter((at) => at !== alone)
    .sort((a, b) => remainder(b) - remainder(a));
  for (const index of byRemainder.slice(0, missing)) rounded[index]++;
  return rounded.map((part) => part / 10 ** decimals);
}

/** Return the sum of some numbers. */
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** Format a number with its sign, even if that is a plus. */
export const signed = (number, digits) => (number > 0 ? "+" : "") + fixed(number, digits);
