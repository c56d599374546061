// The device credential: one Ed25519 key for each server key, which no script can read out.

/** @typedef {{publicKey: Uint8Array<ArrayBuffer>, sign(data: Uint8Array<ArrayBuffer>): Promise<Uint8Array<ArrayBuffer>>}} Device */

const algorithm = "Ed25519";

/** Makes a key pair. It fails in a browser that lacks Ed25519. */
export const generateKeys = async () =>
  /** @type {CryptoKeyPair} */ (await crypto.subtle.generateKey(algorithm, false, ["sign", "verify"]));

/**
 * @param {Uint8Array<ArrayBuffer>} key
 * @param {Uint8Array<ArrayBuffer>} signature
 * @param {Uint8Array<ArrayBuffer>} data
 */
export async function verify(key, signature, data) {
  const imported = await crypto.subtle.importKey("raw", key, algorithm, false, ["verify"]);
  return crypto.subtle.verify(algorithm, imported, signature, data);
}

/**
 * Returns this browser's credential for a server. Where nothing can be stored, it lasts as long as the page.
 * @param {string} serverKey
 * @param {boolean} lasting false for a server that will never be met again
 * @returns {Promise<Device>}
 */
export async function deviceFor(serverKey, lasting = true) {
  const fresh = await generateKeys();
  const keys = lasting ? await keep(serverKey, fresh).catch(() => fresh) : fresh;
  return {
    publicKey: new Uint8Array(await crypto.subtle.exportKey("raw", keys.publicKey)),
    sign: async (data) => new Uint8Array(await crypto.subtle.sign(algorithm, keys.privateKey, data)),
  };
}

/**
 * Returns the stored keys, or stores the fresh ones. One transaction does both, so that two tabs agree.
 * @param {string} serverKey
 * @param {CryptoKeyPair} fresh
 * @returns {Promise<CryptoKeyPair>}
 */
async function keep(serverKey, fresh) {
  const opening = indexedDB.open("dlmp", 1);
  opening.onupgradeneeded = () => opening.result.createObjectStore("devices");
  const database = await resultOf(opening);
  try {
    const devices = database.transaction("devices", "readwrite").objectStore("devices");
    const stored = await resultOf(devices.get(serverKey));
    if (stored) return stored;
    await resultOf(devices.add(fresh, serverKey));
    return fresh;
  } finally {
    database.close();
  }
}

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
const resultOf = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
