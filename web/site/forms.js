// Sends the login forms without leaving the page, so that a refusal keeps the typed password, which the server
// never sends back. The server draws every outcome, as it does without this script.

/**
 * What a page adds to the plain forms.
 * @typedef {object} Hooks
 * @property {(body: URLSearchParams) => void | Promise<void>} [sign] adds fields to every request
 * @property {() => void} [onShown] called after the server's answer has replaced the page's content
 * @property {(button: HTMLButtonElement, body: URLSearchParams) => Promise<Response | undefined>} [prepare] runs before
 *   a form is sent. A response takes the place of the form's own, and a {@link Problem} is shown above the form.
 */

/** An error in words for the person at the form. */
export class Problem extends Error {}

/**
 * Posts fields as the browser would.
 * @param {string} url
 * @param {URLSearchParams} body
 */
export const post = (url, body) => fetch(url, { method: "POST", body, headers: { Accept: "text/html" } });

/**
 * Runs `send` for a form, unless it is running already. The button stays focusable meanwhile.
 * @param {HTMLFormElement} form
 * @param {() => Promise<void>} send
 */
export async function submitOnce(form, send) {
  const buttons = [...form.querySelectorAll("button")].filter((button) => button.type === "submit");
  if (buttons.some((button) => button.ariaDisabled === "true")) return;
  for (const button of buttons) button.ariaDisabled = "true";
  try {
    await send();
  } finally {
    for (const button of buttons) button.ariaDisabled = null;
  }
}

/** Focuses what the server marked: the first field, the one in error, or the main button. */
export function focusField() {
  const field = document.querySelector("[data-focus]");
  if (!(field instanceof HTMLElement)) return;
  field.focus();
  if (!(field instanceof HTMLInputElement) || field.ariaInvalid !== "true") return;
  field.select();
  field.scrollIntoView({ block: "nearest" });
}

/**
 * Takes over the page's forms.
 * @param {Hooks} hooks
 * @returns {(url: string) => Promise<void>} shows another form in this one's place
 */
export function enhanceForms(hooks) {
  // Someone quick may be typing already.
  if (!(document.activeElement instanceof HTMLInputElement)) focusField();
  document.addEventListener("submit", (event) => {
    const form = event.target;
    if (!(form instanceof HTMLFormElement) || !form.matches("[data-credentials]")) return;
    event.preventDefault();
    const button = event.submitter instanceof HTMLButtonElement ? event.submitter : undefined;
    submitOnce(form, () => send(form, button, hooks).catch((error) => showProblem(form, error)));
  });
  watch(hooks);
  return (url) =>
    fetch(url)
      .then((response) => show(response, hooks))
      .catch((error) => showProblem(document.querySelector("form"), error));
}

/**
 * @param {HTMLFormElement} form
 * @param {Hooks} hooks
 * @param {HTMLButtonElement} [button]
 */
async function fieldsOf(form, hooks, button) {
  const body = new URLSearchParams();
  for (const [name, value] of new FormData(form, button)) body.append(name, String(value));
  await hooks.sign?.(body);
  return body;
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLButtonElement | undefined} button
 * @param {Hooks} hooks
 */
async function send(form, button, hooks) {
  const body = await fieldsOf(form, hooks, button);
  const early = button && (await hooks.prepare?.(button, body));
  const response = early ?? (await patiently(form, post(button?.getAttribute("formaction") ?? form.action, body)));
  if (response.redirected) location.assign(response.url);
  else await show(response, hooks, form);
}

/** After this many milliseconds without an answer, a form says that it waits. */
const patience = 3000;

/**
 * Passwords are checked in turn, so in a rush an answer can take half a minute.
 * @param {HTMLFormElement} form
 * @param {Promise<Response>} answer
 */
function patiently(form, answer) {
  const notice = document.createElement("p");
  notice.className = "notice";
  notice.role = "status";
  notice.textContent = "Waiting for the site. When many log in at once, your turn can take up to 30 seconds.";
  const timer = setTimeout(() => {
    // What was wrong with the last try would seem to be the answer to this one.
    for (const stale of form.querySelectorAll(".error, .notice.danger")) stale.remove();
    for (const field of form.querySelectorAll("[aria-invalid]")) field.removeAttribute("aria-invalid");
    form.prepend(notice);
  }, patience);
  return answer.finally(() => {
    clearTimeout(timer);
    notice.remove();
  });
}

/**
 * @param {Response} response
 * @param {Hooks} hooks
 * @param {HTMLFormElement} [form] the one that was sent
 */
async function show(response, hooks, form) {
  const content = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main");
  if (!content) throw new Error("the answer is not a page of this site");
  const [typed, blank] = [form, content].map((root) => root?.querySelector("input[type=password]"));
  if (typed instanceof HTMLInputElement && blank instanceof HTMLInputElement) blank.value = typed.value;
  document.querySelector("main")?.replaceChildren(...content.childNodes);
  focusField();
  hooks.onShown?.();
  watch(hooks);
}

/**
 * Sends the form that has data-poll, every so many seconds, until the site has something new to show.
 * @param {Hooks} hooks
 */
async function watch(hooks) {
  const form = document.querySelector("form[data-poll]");
  if (!(form instanceof HTMLFormElement)) return;
  for (let wait = Number(form.dataset.poll); ; ) {
    if (wait > 0) await new Promise((resume) => setTimeout(resume, wait * 1000));
    if (!form.isConnected) return;
    wait = Number(form.dataset.poll) || 2;
    try {
      const response = await post(form.action, await fieldsOf(form, hooks));
      if (!form.isConnected) return;
      form.querySelector(".notice")?.remove();
      if (response.status === 202) continue;
      if (response.status !== 429 && response.status < 500) return await show(response, hooks);
      wait = Number(response.headers.get("Retry-After")) || wait;
      throw new Problem("The site is busy. This page keeps trying.");
    } catch (error) {
      showProblem(form, error);
    }
  }
}

/**
 * @param {HTMLFormElement | null} form
 * @param {unknown} error
 */
function showProblem(form, error) {
  const notice = document.createElement("p");
  notice.className = "notice danger";
  notice.role = "alert";
  notice.textContent =
    error instanceof Problem ? error.message : "The site cannot be reached. Check your connection and try again.";
  form?.querySelector(".notice.danger")?.remove();
  form?.prepend(notice);
  notice.scrollIntoView({ block: "nearest" });
}
