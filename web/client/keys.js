// The names of keys and mouse buttons, for bindings and for people.

/** The binding names of mouse buttons, by MouseEvent.button. */
export const mouseButtons = ["MouseLeft", "MouseMiddle", "MouseRight"];

const labels = new Map(
  Object.entries({
    ArrowDown: "↓",
    ArrowLeft: "←",
    ArrowRight: "→",
    ArrowUp: "↑",
    Backquote: "`",
    Backslash: "\\",
    BracketLeft: "[",
    BracketRight: "]",
    Comma: ",",
    Equal: "=",
    Minus: "-",
    Period: ".",
    Quote: "'",
    Semicolon: ";",
    Slash: "/",
    AltLeft: "Alt",
    AltRight: "Right Alt",
    ControlLeft: "Ctrl",
    ControlRight: "Right Ctrl",
    ShiftLeft: "Shift",
    ShiftRight: "Right Shift",
    MouseLeft: "Left click",
    MouseMiddle: "Middle click",
    MouseRight: "Right click",
  }),
);

/** Learns what is printed on the player's keys, in browsers that tell. The others get a US keyboard's labels. */
export async function learnLayout() {
  const { keyboard } = /** @type {{keyboard?: {getLayoutMap(): Promise<Map<string, string>>}}} */ (navigator);
  const layout = await keyboard?.getLayoutMap().catch(() => undefined);
  for (const [code, printed] of layout ?? []) {
    const capital = printed.toUpperCase();
    if (printed.trim() && !code.startsWith("Digit")) labels.set(code, capital.length === 1 ? capital : printed);
  }
}

/** @param {string} key a KeyboardEvent.code, or one of mouseButtons */
export const keyLabel = (key) =>
  labels.get(key) ?? key.replace(/^(Key|Digit)/, "").replace(/([a-z])([A-Z\d])/g, "$1 $2");
