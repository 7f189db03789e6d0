// The model switchers.
import { get } from "./api.js";
import { setOptions } from "./dom.js";

/** Lists the server's models in a <select>, after any `extra` [value, text] pairs. */
export async function offerModels(select, chosen, extra = []) {
  const { models } = await get("models");
  const pairs = [...extra, ...models.map(({ name }) => [name, name])];
  setOptions(select, pairs, chosen ?? select.value);
}
