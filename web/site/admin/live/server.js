// The game server that a page is about.

// With several servers, an address that names none means the first that is up, which changes while one restarts.
const chosen = document.querySelector('.pills[aria-label="Game server"] a[aria-current]');
if (chosen instanceof HTMLAnchorElement) remember("server", new URL(chosen.href).searchParams.get("server") ?? "");

/**
 * Puts a choice in the page's address, so that it outlasts a reload.
 * @param {string} name
 * @param {string} value
 */
export function remember(name, value) {
  const url = new URL(location.href);
  url.searchParams.set(name, value);
  history.replaceState(null, "", url);
}

/**
 * Returns the address of a route, for this page's server.
 * @param {string} path
 * @param {Record<string, string>} [query]
 */
export function route(path, query) {
  return `${path}?${new URLSearchParams({ server: document.getElementById("live")?.dataset.server ?? "", ...query })}`;
}
