// What the player has chosen, in localStorage, and what a tab notes for its next page, in sessionStorage.
// Where the browser refuses storage, a choice lasts as long as the page.

/** The choices that go with a player to a match, and the most characters that they may take together. */
const portable = ["keys", "sensitivity", "volume", "quality", "radar", "voice", "voice-volume"];
const maxPortable = 4096;

/** @type {Map<string, string>} what came with the player. It holds for this page, and is never stored. */
const brought = new Map();

/** @param {string} name */
export function recall(name) {
  try {
    return brought.get(name) ?? localStorage.getItem(`dlmp.${name}`);
  } catch {
    return null;
  }
}

/**
 * @param {string} name
 * @param {string} value
 */
export function remember(name, value) {
  brought.delete(name);
  try {
    localStorage.setItem(`dlmp.${name}`, value);
  } catch (error) {
    console.warn(`The setting "${name}" could not be saved.`, error);
  }
}

/** Returns the player's choices, for importSettings on another origin. */
export function exportSettings() {
  const text = String(
    new URLSearchParams(portable.map((name) => [name, recall(name) ?? ""]).filter(([, value]) => value)),
  );
  return text.length <= maxPortable ? text : "";
}

/** @param {string} text from a link, which anyone may have written */
export function importSettings(text) {
  for (const [name, value] of new URLSearchParams(text.length <= maxPortable ? text : "")) {
    if (portable.includes(name)) brought.set(name, value);
  }
}

/**
 * Returns what this tab has noted, or "".
 * @param {string} name
 */
export function noted(name) {
  try {
    return sessionStorage.getItem(`dlmp.${name}`) ?? "";
  } catch {
    return "";
  }
}

/**
 * @param {string} name
 * @param {string} value "" forgets
 */
export function note(name, value) {
  try {
    if (value) sessionStorage.setItem(`dlmp.${name}`, value);
    else sessionStorage.removeItem(`dlmp.${name}`);
  } catch {
    // Without storage the next page asks the player.
  }
}
