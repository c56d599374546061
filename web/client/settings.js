// What the player has chosen, in localStorage. Where the browser refuses storage, a choice lasts as long as the page.

/** @param {string} name */
export function recall(name) {
  try {
    return localStorage.getItem(`dlmp.${name}`);
  } catch {
    return null;
  }
}

/**
 * @param {string} name
 * @param {string} value
 */
export function remember(name, value) {
  try {
    localStorage.setItem(`dlmp.${name}`, value);
  } catch (error) {
    console.warn(`The setting "${name}" could not be saved.`, error);
  }
}
