// Numbers as people read them, in the page's language.
import { LANGUAGE } from "./say.js";

const POINT = (0.5).toLocaleString(LANGUAGE)[1];
const PERCENT_SIGN = (0).toLocaleString(LANGUAGE, { style: "percent" }).replace("0", "");
const local = (english) => english.replace(".", POINT);

export const count = (number) => Math.round(number).toLocaleString(LANGUAGE, { useGrouping: true });
export const fixed = (number, digits = 3) => local(number.toFixed(digits)).replace("-", "−");
export const percent = (share, digits = 1) => local((100 * share).toFixed(digits)) + PERCENT_SIGN;
export const className = (index) => (index < 10 ? String(index) : "?");

export function duration(seconds) {
  if (seconds < 100) return `${fixed(seconds, 1)} s`;
  return `${Math.round(seconds / 60)} min`;
}

export function significant(number) {
  const isPlain = number === 0 || (number >= 0.001 && number < 100_000);
  return local(isPlain ? String(Number(number.toPrecision(5))) : number.toExponential(3));
}

/** Any size of number, with all of its whole part and no more decimals than can matter. */
export function inBrief(number) {
  const size = Math.abs(number);
  if (size >= 1000 && size < 1e9) return count(number).replace("-", "−");
  return (number < 0 ? "−" : "") + significant(Number(size.toPrecision(size < 1 ? 3 : 4)));
}

/**
 * Rounds the parts of a sum so that, as printed, they still add up to the rounded sum. The part at
 * `quoted` is rounded as it would be alone, since it is also printed elsewhere.
 */
export function roundTogether(parts, decimals, quoted) {
  const exact = parts.map((part) => part * 10 ** decimals);
  const rounded = exact.map((part, at) => (at === quoted ? Math.round(part) : Math.floor(part)));
  const missing = Math.round(sum(exact)) - sum(rounded);
  const remainder = (index) => exact[index] - rounded[index];
  const neediest = [...parts.keys()]
    .filter((at) => at !== quoted)
    .sort((a, b) => remainder(b) - remainder(a));
  for (const index of neediest.slice(0, missing)) rounded[index]++;
  return rounded.map((part) => part / 10 ** decimals);
}

export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
export const signed = (number, digits) => (number > 0 ? "+" : "") + fixed(number, digits);
