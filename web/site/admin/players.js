// Puts the cursor in a form as it is unfolded, and folds it again at Escape.

document.addEventListener(
  "toggle",
  ({ target }) => {
    if (!(target instanceof HTMLDetailsElement) || !target.open || target.querySelector("form:focus-within")) return;
    /** @type {HTMLElement | null} */ (target.querySelector("input[type=text]"))?.focus();
  },
  { capture: true },
);

document.addEventListener("keydown", ({ key, target }) => {
  const details = key === "Escape" && target instanceof Element ? target.closest("details[open]") : null;
  details?.removeAttribute("open");
  details?.querySelector("summary")?.focus();
});
