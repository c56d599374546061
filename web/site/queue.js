// Runs the queue on /ranked, for the account that this browser is logged in to.

import { exportSettings } from "../client/settings.js";
import { Refusal } from "../ranked/api.js";
import { mountQueue } from "../ranked/queue.js";

const root = document.getElementById("queue");
const title = document.title;

async function loginToken() {
  const response = await fetch("/ranked/token", {
    method: "POST",
    headers: { Accept: "application/json" },
    body: new URLSearchParams({ csrf: root?.dataset.csrf ?? "" }),
    signal: AbortSignal.timeout(10_000),
  });
  const { token, error, message } = await response.json();
  if (response.ok) return token;
  throw response.status >= 500 || response.status === 429 ? new Error(message) : new Refusal(error, message);
}

if (root) {
  mountQueue(root, {
    api: root.dataset.api ?? "",
    loginToken,
    // The match's server has another origin, and so none of the keys and settings that the player chose on this one.
    play: ({ url }) => location.assign(`${url}&settings=${encodeURIComponent(exportSettings())}`),
    onState({ phase }) {
      // Whoever left this page to read another would miss the proposal.
      for (const link of document.querySelectorAll("header a"))
        link.setAttribute("target", phase === "idle" ? "_self" : "_blank");
    },
    attention(text) {
      document.title = text ? `● ${text} · ${title}` : title;
    },
  });
}
