// What the panel shows above a page: a passing message, a question, a secret to copy.

const TOAST_MS = 6000;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * @param {"success" | "danger"} tone
 * @param {string} message
 */
export function toast(tone, message) {
  const notice = element("p", { className: `notice ${tone}` }, message);
  document.getElementById("toast")?.replaceChildren(notice);
  setTimeout(() => notice.remove(), TOAST_MS);
}

/**
 * @param {string} message
 * @param {Node[]} content
 * @returns {Promise<string>} the value of the button that closed it
 */
function show(message, ...content) {
  const form = element("form", { method: "dialog", className: "stack" }, element("p", {}, message), ...content);
  const dialog = element("dialog", { className: "card", ariaLabel: message }, form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue);
    });
  });
}

/**
 * @param {string} question
 * @param {string} label of the button that goes on
 * @param {"danger" | "primary"} [tone] of that button
 * @returns {Promise<boolean>}
 */
export async function ask(question, label, tone = "danger") {
  const buttons = [element("button", {}, "Cancel"), element("button", { className: tone, value: "yes" }, label)];
  return (await show(question, element("div", { className: "row" }, ...buttons))) === "yes";
}

/**
 * @param {string} message
 * @param {string} secret
 */
export function reveal(message, secret) {
  const text = element("pre", { className: "secret" }, secret);
  const copy = element("button", { type: "button", className: "primary" }, "Copy");
  copy.addEventListener("click", async () => {
    getSelection()?.selectAllChildren(text);
    await navigator.clipboard?.writeText(secret).then(
      () => copy.replaceChildren("Copied"),
      () => undefined, // It is selected, for copying by hand.
    );
  });
  show(message, text, element("div", { className: "row" }, element("button", {}, "Close"), copy));
}
