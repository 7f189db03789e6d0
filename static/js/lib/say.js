// The page's words in its language. The server puts the catalogue into the page.

export const LANGUAGE = document.documentElement.lang;

const catalogue = JSON.parse(document.getElementById("catalogue").textContent);
const translations = new Map(Object.entries(catalogue.translations));
const asWritten = new Intl.NumberFormat(LANGUAGE, {
  useGrouping: false,
  maximumSignificantDigits: 15,
});

/** say("Saved as {name}.", { name }) */
export const say = (template, values) => fill(translations.get(template) ?? template, values);

/** plural("{n} epoch", "{n} epochs", 5). To show `n` in another way, give it among the values. */
export function plural(one, many, n, values) {
  const form = catalogue.plural_forms[n < 100 ? n : 100 + (n % 100)];
  const template = translations.get(many)?.at(form ?? -1) ?? (n === 1 ? one : many);
  return fill(template, { n, ...values });
}

function fill(template, values) {
  const shown = (value) => (typeof value === "number" ? asWritten.format(value) : value);
  return template.replace(/\{(\w+)\}/g, (_, name) => shown(values[name]) ?? "");
}
