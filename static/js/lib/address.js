// The page's state lives in its address, so that a reload or a shared link brings it back.

export const recall = (name) => new URLSearchParams(location.search).get(name);

/** Sets each parameter, or removes it if its value is null. */
export function remember(changes, { asNewPage = false } = {}) {
  const address = new URL(location);
  for (const [name, value] of Object.entries(changes)) {
    if (value === null) address.searchParams.delete(name);
    else address.searchParams.set(name, value);
  }
  if (address.href === location.href) return;
  history[asNewPage ? "pushState" : "replaceState"](null, "", address);
}
