/**
 * Fetches a map, and checks that it is the one that the server named.
 * @param {string} hash
 * @param {AbortSignal} [signal]
 */
export async function fetchMap(hash, signal) {
  if (!/^[0-9a-f]{64}$/.test(hash)) throw new Error("its name is not a SHA-256");
  const answer = await fetch(`/maps/${hash}.json`, { signal });
  if (!answer.ok) throw new Error(`the server answered with status ${answer.status}`);
  const bytes = await answer.arrayBuffer();
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  if (Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("") !== hash) {
    throw new Error("it was damaged on the way");
  }
  return JSON.parse(new TextDecoder().decode(bytes));
}
