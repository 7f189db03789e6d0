// Lists that change every second while someone is pointing at them.

const updaters = new WeakMap();

/**
 * Gives `parent` a child for each item, in order. `create(item)` returns `[node, update]`. An `id`
 * keeps its node, so that neither a click nor the focus is lost to a redrawing.
 */
export function showList(parent, items, create) {
  const nodes = new Map([...parent.children].map((node) => [node.dataset.id, node]));
  const wanted = new Set(items.map(({ id }) => id));
  for (const [id, node] of nodes) if (!wanted.has(id)) node.remove();
  for (const [place, item] of items.entries()) {
    let node = nodes.get(item.id);
    if (!node) {
      const made = create(item);
      updaters.set(...made);
      [node] = made;
      node.dataset.id = item.id;
    }
    updaters.get(node)(item);
    if (parent.children[place] !== node) parent.insertBefore(node, parent.children[place] ?? null);
  }
}
