// The script of every view that the server renders: it patches #view with each state, and wires up its HTML.
// views/frame.templ preloads every module that this needs.

import { onState } from "./bridge.js";
import { listen } from "./channel.js";
import { attachChatLog } from "./chat.js";
import { keepingInput } from "./controls.js";
import { keepingErrors } from "./errors.js";
import "./forms.js";
import { hasFocus } from "./keyboard.js";
import { morph } from "./morph.js";

const root = document.getElementById("view");
if (!root) throw new Error('A view\'s document needs an element with the id "view".');

/** The names of the player's keys, by action. @type {Map<string, string>} */
let keys = new Map();

function showKeys() {
  for (const element of document.querySelectorAll("[data-binding-for]")) {
    const label = keys.get(element.getAttribute("data-binding-for") ?? "");
    if (label !== undefined) element.textContent = label || "no key";
  }
}

listen((message) => {
  if (message.type !== "keys") return;
  keys = new Map(Object.entries(message.labels));
  showKeys();
});

onState((html) => {
  const known = new Set(root.querySelectorAll("[data-autofocus]"));
  keepingErrors(() => keepingInput(root, () => morph(root, String(html))));
  attachChatLog();
  showKeys();

  // A field that has just appeared takes the focus, unless the player is typing in another.
  const fresh = [...root.querySelectorAll("[data-autofocus]")].find((element) => !known.has(element));
  const typing = document.activeElement?.matches("input, select, textarea");
  if (fresh instanceof HTMLElement && hasFocus() && !typing) fresh.focus();
});
