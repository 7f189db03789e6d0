// Translates the page's words. The server puts the language's catalogue into the page.

export const LANGUAGE = document.documentElement.lang;

const catalogue = JSON.parse(document.getElementById("catalogue").textContent);
const translations = new Map(Object.entries(catalogue.translations));
const numberFormat = new Intl.NumberFormat(LANGUAGE, {
  useGrouping: false,
  maximumSignificantDigits: 15,
});

/** Translate a text and fill in its values, as in say("Saved as {name}.", { name }). */
export const say = (template, values) => fill(translations.get(template) ?? template, values);

/**
 * Translate a text that depends on a count, as in plural("{n} epoch", "{n} epochs", 5). To show `n`
 * in another way, give it among the values.
 */
export function plural(one, many, n, values) {
  const form = catalogue.plural_forms[n < 100 ? n : 100 + (n % 100)];
  const template = translations.get(many)?.at(form ?? -1) ?? (n === 1 ? one : many);
  return fill(template, { n, ...values });
}

function fill(template, values) {
  const format = (value) => (typeof value === "number" ? numberFormat.format(value) : value);
  return template.replace(/\{(\w+)\}/g, (_, name) => format(values[name]) ?? "");
}
