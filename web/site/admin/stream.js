// A page's stream of server-sent events, and the badge that says whether it is live.

const RETRY_MS = 2000;

/** @param {boolean} live */
function show(live) {
  const badge = /** @type {HTMLElement} */ (document.getElementById("stream"));
  const label = live ? "Live" : "Reconnecting…";
  if (live) explain("");
  if (badge.textContent === label) return;
  badge.hidden = false;
  badge.className = live ? "badge success" : "badge warning";
  badge.textContent = label;
  document.body.classList.toggle("stale", !live);
}

/** @param {string} why the site gives no stream, or "" */
function explain(why) {
  const notice = /** @type {HTMLElement} */ (document.getElementById("stream-trouble"));
  if (notice.textContent !== why) notice.textContent = why;
  notice.hidden = why === "";
}

/** @returns {Promise<string>} the site's own words for its trouble, or "" if a proxy answers in its place */
const askWhy = () =>
  fetch("/healthz", { headers: { Accept: "application/json" } })
    .then((answer) => answer.json())
    .then((refusal) => String(refusal.message ?? ""))
    .catch(() => "");

/**
 * Listens for as long as the page can be seen, so that a forgotten tab costs the game server nothing
 * and holds none of the browser's few connections.
 * @param {string | (() => string)} url asked anew for each connection, if it is a function
 * @param {Record<string, (data: string) => void>} handlers by the event's name
 * @returns {() => void} dials anew, for a page whose URL has changed
 */
export function listen(url, handlers) {
  /** @type {EventSource | undefined} */
  let source;
  let retry = 0;

  const hangUp = () => {
    clearTimeout(retry);
    source?.close();
  };
  const dial = () => {
    hangUp();
    if (document.hidden) return;
    source = new EventSource(typeof url === "string" ? url : url());
    for (const [name, handle] of Object.entries(handlers)) source.addEventListener(name, (event) => handle(event.data));
    source.addEventListener("open", () => show(true));
    source.addEventListener("error", recover);
  };
  // Reloads if the login or the permission has ended, which leads to a page that says so.
  const recover = async () => {
    hangUp();
    show(false);
    const answer = await fetch(location.href, { method: "HEAD" }).catch(() => undefined);
    if (answer?.redirected || answer?.status === 403 || answer?.status === 404) return location.reload();
    explain(answer?.status === 503 ? await askWhy() : "");
    retry = setTimeout(dial, RETRY_MS);
  };

  document.addEventListener("visibilitychange", dial);
  window.addEventListener("pagehide", hangUp);
  dial();
  return dial;
}
