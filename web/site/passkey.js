// The browser's half of a passkey ceremony. The site sends options as JSON, with bytes in base64url,
// and takes the answer back the same way, in one form field.

import { fromBase64url, toBase64url } from "../client/base64url.js";

/** @param {{id: string, type: "public-key"}[]} [list] */
const descriptors = (list = []) => list.map((descriptor) => ({ ...descriptor, id: fromBase64url(descriptor.id) }));

/** Reports whether this browser or web view has passkeys at all. */
export function hasPasskeys() {
  return typeof PublicKeyCredential === "function" && Boolean(navigator.credentials);
}

/**
 * Makes a passkey. In a cross-origin frame the browser demands a recent click.
 * @param {any} options the site's passkeys.CreationOptions
 * @returns {Promise<string>} the answer for the site
 */
export async function createPasskey(options) {
  const publicKey = {
    ...options,
    challenge: fromBase64url(options.challenge),
    user: { ...options.user, id: fromBase64url(options.user.id) },
    excludeCredentials: descriptors(options.excludeCredentials),
  };
  const credential = /** @type {PublicKeyCredential} */ (await navigator.credentials.create({ publicKey }));
  const response = /** @type {AuthenticatorAttestationResponse} */ (credential.response);
  return answer(credential, {
    attestationObject: toBase64url(response.attestationObject),
    transports: response.getTransports?.(),
  });
}

/**
 * Has a passkey sign the site's challenge.
 * @param {any} options the site's passkeys.RequestOptions
 * @returns {Promise<string>} the answer for the site
 */
export async function getPasskey(options) {
  const publicKey = {
    ...options,
    challenge: fromBase64url(options.challenge),
    allowCredentials: descriptors(options.allowCredentials),
  };
  const credential = /** @type {PublicKeyCredential} */ (await navigator.credentials.get({ publicKey }));
  const response = /** @type {AuthenticatorAssertionResponse} */ (credential.response);
  return answer(credential, {
    authenticatorData: toBase64url(response.authenticatorData),
    signature: toBase64url(response.signature),
    userHandle: response.userHandle ? toBase64url(response.userHandle) : undefined,
  });
}

/**
 * @param {PublicKeyCredential} credential
 * @param {object} parts
 */
function answer(credential, parts) {
  const id = toBase64url(credential.rawId);
  const response = { clientDataJSON: toBase64url(credential.response.clientDataJSON), ...parts };
  return JSON.stringify({ id, rawId: id, type: credential.type, response });
}

/**
 * Says in plain words why createPasskey or getPasskey failed.
 * @param {unknown} error
 */
export function explainPasskeyError(error) {
  if (!hasPasskeys()) return "This browser has no passkeys.";
  const { name = "", message = "" } = error instanceof Error ? error : {};
  if (/certificate/i.test(message)) return "Passkeys do not work until this browser trusts the site's certificate.";
  switch (name) {
    case "InvalidStateError":
      return "This device has a passkey for the account already.";
    case "NotAllowedError":
    case "AbortError":
      return "No passkey was used: the request was cancelled, timed out or was not allowed here.";
    case "SecurityError":
      return "The browser does not allow passkeys at this address.";
    case "ConstraintError":
    case "NotSupportedError":
      return "This device cannot keep a passkey that is unlocked with a PIN, a fingerprint or a face.";
    default:
      return "The browser could not use a passkey. Try again.";
  }
}
