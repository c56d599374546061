// Sends the name-and-password form without leaving the page, so that a refusal keeps the typed
// password, which the server never sends back. The server draws every outcome, as it does without this script.

/**
 * Posts a form's fields as the browser would.
 * @param {HTMLFormElement} form
 * @param {string} accept the media type to ask for
 * @returns {Promise<Response>}
 */
function post(form, accept) {
  const body = new URLSearchParams();
  for (const [name, value] of new FormData(form)) body.append(name, String(value));
  return fetch(form.action, { method: "POST", body, headers: { Accept: accept } });
}

/**
 * Runs `send` for a form, unless it is running already. The button stays focusable meanwhile.
 * @param {HTMLFormElement} form
 * @param {() => Promise<void>} send
 */
export async function submitOnce(form, send) {
  const button = form.querySelector("button");
  if (!button || button.ariaDisabled === "true") return;
  button.ariaDisabled = "true";
  try {
    await send();
  } finally {
    button.ariaDisabled = null;
  }
}

/** Focuses the field that the server marked: the first, or the one in error. */
export function focusField() {
  const field = document.querySelector("input[data-focus]");
  if (!(field instanceof HTMLInputElement)) return;
  field.focus();
  if (field.ariaInvalid !== "true") return;
  field.select();
  field.scrollIntoView({ block: "nearest" });
}

/**
 * Takes over the page's form.
 * @param {() => void} [onShown] called after the server's answer has replaced the page's content
 */
export function enhanceForms(onShown) {
  // Someone quick may be typing already.
  if (!(document.activeElement instanceof HTMLInputElement)) focusField();
  document.addEventListener("submit", (event) => {
    const form = event.target;
    if (!(form instanceof HTMLFormElement) || !form.matches("[data-credentials]")) return;
    event.preventDefault();
    submitOnce(form, async () => {
      try {
        if (await send(form)) onShown?.();
      } catch {
        showUnreachable(form);
      }
    });
  });
}

/**
 * @param {HTMLFormElement} form
 * @returns {Promise<boolean>} whether the answer is now on this page
 */
async function send(form) {
  const response = await post(form, "text/html");
  if (response.redirected) {
    location.assign(response.url);
    return false;
  }
  const content = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main");
  if (!content) throw new Error("the answer is not a page of this site");
  const [typed, blank] = [form, content].map((root) => root.querySelector("input[type=password]"));
  if (typed instanceof HTMLInputElement && blank instanceof HTMLInputElement) blank.value = typed.value;
  document.querySelector("main")?.replaceChildren(...content.childNodes);
  focusField();
  return true;
}

/** @param {HTMLFormElement} form */
function showUnreachable(form) {
  const notice = document.createElement("p");
  notice.className = "notice danger";
  notice.role = "alert";
  notice.textContent = "The site cannot be reached. Check your connection and try again.";
  form.querySelector(".notice")?.remove();
  form.prepend(notice);
}
