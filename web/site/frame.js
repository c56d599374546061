// Runs in the login form that a game client frames. It speaks only to the origin that the site has
// checked against the game server's registered origins.

import { enhanceForms, focusField } from "./forms.js";
import { adaptToBrowser, runCeremony } from "./login-passkeys.js";

const parentOrigin = document.documentElement.dataset.parent;

/** @param {{type: "dlmp.ready"} | {type: "dlmp.height", height: number} | {type: "dlmp.login", token: string}} message */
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

/**
 * The device's signed request, which goes into the body of each POST and never into a URL.
 * @type {Promise<{nonce: string, device: string, signature: string, resume?: boolean, comeback?: string}>}
 */
const request = new Promise((resolve) => {
  addEventListener("message", ({ source, origin, data }) => {
    if (source === window.parent && origin === parentOrigin && data?.type === "dlmp.request") resolve(data);
  });
});

const open = enhanceForms({
  async sign(body) {
    const { nonce, device, signature, resume, comeback } = await request;
    for (const [name, value] of Object.entries({ nonce, device, signature })) body.set(name, value);
    if (resume) body.set("resume", "1");
    if (comeback) body.set("comeback", comeback);
  },
  prepare: runCeremony,
  onShown() {
    adaptToBrowser();
    reportHeight();
    deliverToken();
  },
});
adaptToBrowser();
tellParent({ type: "dlmp.ready" });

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

// Changing forms must not add to the history of the game's page.
document.addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest("a:not([target], [download])");
  if (!(link instanceof HTMLAnchorElement)) return;
  event.preventDefault();
  open(link.href);
});
