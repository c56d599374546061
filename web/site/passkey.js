// The browser's half of a passkey ceremony. The site sends options as JSON, with bytes in base64url,
// and takes the answer back the same way, in one form field.

/** @param {string} text */
const decode = (text) => Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (c) => c.charCodeAt(0));

/** @param {ArrayBuffer} bytes */
const encode = (bytes) =>
  btoa(String.fromCharCode(...new Uint8Array(bytes)))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replaceAll("=", "");

/** @param {{id: string, type: "public-key"}[]} [list] */
const descriptors = (list = []) => list.map((descriptor) => ({ ...descriptor, id: decode(descriptor.id) }));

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
    challenge: decode(options.challenge),
    user: { ...options.user, id: decode(options.user.id) },
    excludeCredentials: descriptors(options.excludeCredentials),
  };
  const credential = /** @type {PublicKeyCredential} */ (await navigator.credentials.create({ publicKey }));
  const response = /** @type {AuthenticatorAttestationResponse} */ (credential.response);
  return answer(credential, {
    attestationObject: encode(response.attestationObject),
    transports: response.getTransports?.(),
  });
}

/**
 * Has a passkey sign the site's challenge.
 * @param {any} options the site's passkeys.RequestOptions
 * @param {CredentialRequestOptions} [more] such as mediation and signal
 * @returns {Promise<string>} the answer for the site
 */
export async function getPasskey(options, more = {}) {
  const publicKey = {
    ...options,
    challenge: decode(options.challenge),
    allowCredentials: descriptors(options.allowCredentials),
  };
  const credential = /** @type {PublicKeyCredential} */ (await navigator.credentials.get({ ...more, publicKey }));
  const response = /** @type {AuthenticatorAssertionResponse} */ (credential.response);
  return answer(credential, {
    authenticatorData: encode(response.authenticatorData),
    signature: encode(response.signature),
    userHandle: response.userHandle ? encode(response.userHandle) : undefined,
  });
}

/**
 * @param {PublicKeyCredential} credential
 * @param {object} parts
 */
function answer(credential, parts) {
  const id = encode(credential.rawId);
  const response = { clientDataJSON: encode(credential.response.clientDataJSON), ...parts };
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
