// The page of `dlmp preview`: picks a view by the URL's fragment, and has the server render it with the edited state.

import { byID, element } from "../client/dom.js";
import { Screen } from "./screen.js";

/** @import { Spec } from "../bridge/frame.js" */

/** @typedef {{name: string, views?: string[], error?: string}} Resource */

/**
 * From cmd/app/preview.
 * @typedef {{type: "resources", resources: Resource[]}
 *   | {type: "shown", sample: string, error: string}
 *   | {type: "open", spec: Spec}
 *   | {type: "state", content: string}
 *   | {type: "close"}
 *   | {type: "accepted", id: string, form: Record<string, unknown>}
 *   | {type: "result", id: string, errors: {field: string, message: string}[]}} Message
 */

const retryAfter = 1000;

const editor = /** @type {HTMLTextAreaElement} */ (byID("state"));
const reset = /** @type {HTMLButtonElement} */ (byID("reset"));
const screen = new Screen(byID("screen"), byID("log"), (action) => send({ type: "act", ...action }));

/** @type {WebSocket} */
let socket;
/** @type {Resource[]} */
let resources = [];
/** @type {Map<string, string>} the state of each view that has been edited */
const edits = new Map();

/** @param {object} request */
function send(request) {
  if (socket.readyState !== WebSocket.OPEN) return false;
  socket.send(JSON.stringify(request));
  return true;
}

/** Reads "#resource/view". A part that is left out stands for the first. */
function chosen() {
  const [named, namedView] = location.hash.slice(1).split("/");
  const name = named || (resources[0]?.name ?? "");
  const resource = resources.find((each) => each.name === name);
  const view = namedView || (resource?.views?.[0] ?? "");
  return { name, view, resource, key: `${name}/${view}` };
}

function show() {
  const { name, view, key } = chosen();
  reset.disabled = !edits.has(key);
  send({ type: "show", resource: name, view, state: edits.get(key) });
}

function list() {
  const { name, view, key } = chosen();
  byID("chosen").textContent = view ? `${name} / ${view}` : name;
  const focused = document.activeElement?.getAttribute("href");
  /**
   * @param {string} label
   * @param {string} target
   */
  const link = (label, target) =>
    Object.assign(element("a", "", label), { href: `#${target}`, ariaCurrent: target === key ? "page" : null });
  const nav = byID("resources");
  nav.replaceChildren(
    ...resources.map((each) =>
      element(
        "section",
        "",
        element("h2", "", each.name, each.error ? element("span", "badge danger", "error") : ""),
        ...(each.views?.map((one) => link(one, `${each.name}/${one}`)) ?? [link("See why", `${each.name}/`)]),
      ),
    ),
  );
  [...nav.querySelectorAll("a")].find((each) => each.getAttribute("href") === focused)?.focus();
}

/** @param {string} text */
function showFault(text) {
  const fault = byID("fault");
  if (fault.textContent !== text) fault.textContent = text;
  fault.hidden = text === "";
}

/** @param {{sample: string, error: string}} outcome */
function shown({ sample, error }) {
  const { resource, view, key } = chosen();
  const text = edits.get(key) ?? sample;
  if (editor.value !== text) editor.value = text;
  const missing = resource?.views?.includes(view) ? "" : "There is no such view. Choose one from the list.";
  showFault([resource?.error, error].filter(Boolean).join("\n") || missing);
}

/** @param {Message} message */
function receive(message) {
  switch (message.type) {
    case "resources":
      resources = message.resources;
      list();
      return show();
    case "shown":
      return shown(message);
    case "open":
      return screen.open(message.spec);
    case "state":
      return screen.setState(message.content);
    case "close":
      return screen.close();
    case "accepted":
      return screen.accept(message.id, message.form);
    case "result":
      return screen.resolve(message.id, message.errors);
  }
}

function connect() {
  socket = new WebSocket(`ws://${location.host}/ws`);
  socket.onmessage = ({ data }) => receive(JSON.parse(data));
  socket.onclose = () => {
    showFault("The preview has stopped. This page waits for it at the same address.");
    setTimeout(connect, retryAfter);
  };
}

addEventListener("hashchange", () => {
  list();
  show();
});
editor.oninput = () => {
  edits.set(chosen().key, editor.value);
  show();
};
reset.onclick = () => {
  edits.delete(chosen().key);
  show();
};
for (const id of ["scheme", "device"]) {
  const select = /** @type {HTMLSelectElement} */ (byID(id));
  select.onchange = () => document.documentElement.setAttribute(`data-${id}`, select.value);
}
connect();
