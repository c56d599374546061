// Runs in the login form that a game client frames. It speaks only to the origin that the site has
// checked against the game server's registered origins.

import { enhanceForms, focusField } from "./forms.js";

const parentOrigin = document.documentElement.dataset.parent;

/** @param {{type: "dlmp.height", height: number} | {type: "dlmp.login", token: string}} message */
function tellParent(message) {
  if (parentOrigin && window.parent !== window) window.parent.postMessage(message, parentOrigin);
}

function reportHeight() {
  tellParent({ type: "dlmp.height", height: Math.ceil(document.body.getBoundingClientRect().height) });
}

function deliverToken() {
  const holder = document.querySelector("[data-token]");
  const token = holder?.getAttribute("data-token");
  holder?.removeAttribute("data-token");
  if (token) tellParent({ type: "dlmp.login", token });
}

enhanceForms(deliverToken);
deliverToken();

// A browser may not run observers in a frame that is still hidden, so the first height is sent at once.
reportHeight();
new ResizeObserver(reportHeight).observe(document.body);

// A client that shows the frame only once it knows the height focuses it after this script has run.
// A click has moved the focus, or pressed a tab, by the time the timer fires.
window.addEventListener("focus", () => {
  setTimeout(() => {
    if (document.activeElement === document.body) focusField();
  });
});

// Changing tabs must not add to the history of the game's page.
document.addEventListener("click", (event) => {
  if (!(event.target instanceof HTMLAnchorElement) || !event.target.matches(".tabs a")) return;
  event.preventDefault();
  location.replace(event.target.href);
});
