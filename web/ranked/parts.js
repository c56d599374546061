// The pieces that the queue's screens share.

/** @import { Queue } from "./queue.js" */
/** @import { Match } from "./types.js" */

/** @typedef {Node | string | false | undefined} Child */

/**
 * Makes an element. Strings among its children stay text. A child or an attribute that is false or undefined is left out.
 * @param {string} tag with its classes, as in "p.hint"
 * @param {Record<string, string | number | false | undefined>} attributes
 * @param {Child[]} children
 */
export function h(tag, attributes, ...children) {
  const [name, ...classes] = tag.split(".");
  const made = document.createElement(name);
  if (classes.length > 0) made.className = classes.join(" ");
  for (const [key, value] of Object.entries(attributes)) {
    if (value !== false && value !== undefined) made.setAttribute(key, String(value));
  }
  made.append(...children.filter((child) => child !== false && child !== undefined));
  return made;
}

/**
 * Makes the button of a command. While any command is under way it does nothing, but keeps the focus.
 * @param {Queue} queue
 * @param {string} tag
 * @param {string} action
 * @param {string} label
 * @param {{subject?: string, disabled?: boolean, describedBy?: string}} [more]
 */
export function button({ busy }, tag, action, label, { subject = "", disabled = false, describedBy } = {}) {
  const attributes = {
    type: "button",
    id: `queue-${action}-${subject}`,
    "data-do": action,
    "data-subject": subject,
    "aria-describedby": describedBy,
    "aria-disabled": busy && "true",
    "aria-busy": busy?.action === action && busy.subject === subject && "true",
    disabled: disabled && "",
  };
  return h(tag, attributes, label);
}

/**
 * @param {Queue} queue
 * @param {string} tag
 * @param {string} label
 * @param {string} path on the site
 */
export function link({ options: { site } }, tag, label, path) {
  return h(tag, site ? { href: new URL(path, site).href, target: "_blank", rel: "noopener" } : { href: path }, label);
}

/**
 * @param {Queue} queue
 * @param {string | undefined} id
 */
export function playlistName(queue, id) {
  return queue.playlists.find((playlist) => playlist.id === id)?.name ?? id ?? "";
}

/**
 * @param {Queue} queue
 * @param {string} id
 */
export function regionName(queue, id) {
  return queue.regions?.all.find((region) => region.id === id)?.name ?? id;
}

/**
 * Names a match's playlist and region.
 * @param {Queue} queue
 * @param {Match} match
 */
export function where(queue, match) {
  const region = regionName(queue, match.region);
  return h("p.muted", {}, h("bdi", {}, playlistName(queue, match.playlist)), " · ", h("bdi", {}, region));
}

/**
 * Sets the player's team against the other.
 * @param {Match} match
 */
export function teams({ players, team }) {
  if (!players) return undefined;
  const side = (/** @type {boolean} */ own) =>
    h(
      "ul",
      { "aria-label": own ? "Your team" : "Your opponents" },
      ...players
        .filter((player) => (player.team === team) === own)
        .map(({ name, score, abandoned }) =>
          h(
            "li",
            {},
            name ? h("bdi", {}, name) : h("i.muted", {}, "Deleted account"),
            abandoned && h("span.badge.warning", {}, "Abandoned"),
            score !== undefined && h("b.score", {}, String(score)),
          ),
        ),
    );
  return h("div.versus", {}, side(true), h("span.muted", {}, "vs"), side(false));
}

/**
 * Returns the whole seconds that are left, by the server's clock.
 * @param {Queue} queue
 * @param {string | undefined} time
 */
export function secondsUntil(queue, time) {
  return time ? Math.max(0, Math.ceil((Date.parse(time) - queue.feed.now()) / 1000)) : 0;
}
