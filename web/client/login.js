// Frames the site's login form. The password goes from that frame to the site; this page sees only the token.

import { toBase64url } from "./base64url.js";
import { limits } from "./codec.js";
import { byID } from "./dom.js";
import { note, noted } from "./settings.js";

const maxHeight = 2000;
/** After this many milliseconds without a word from the form, the player is told that it has not loaded. */
const patience = 10_000;

/**
 * A LoginRequest with the device's answer. Keys and the signature are in base64url.
 * @typedef {{url: string, nonce: string, audience: string, device: string, signature: string, resume: boolean,
 *   comeback?: string}} SignedRequest
 */

export class LoginForm {
  #panel = byID("login");
  #trouble = byID("login-trouble");
  #shown = new AbortController();
  /** @type {(() => void) | undefined} shows the form again, while it has not answered */
  #again;

  /**
   * Signs the server's request with this browser's device key, and shows the form.
   * @param {import("./codec.js").Messages["LoginRequest"]} request
   * @param {Pick<import("./connection.js").Session, "serverKey" | "device">} session
   * @param {(token: string) => void} onToken called at most once
   */
  async show({ url, nonce }, { serverKey, device }, onToken) {
    const signal = this.#restart();
    const signature = await device.sign(new TextEncoder().encode(`dlmp login v1\n${serverKey}\n${nonce}`));
    if (signal.aborted) return;
    const proof = { device: toBase64url(device.publicKey), signature: toBase64url(signature) };
    this.showSigned({ url, nonce, audience: serverKey, ...proof, ...takeRejoin() }, onToken);
  }

  /**
   * Shows the form for a request that the device has signed already.
   * @param {SignedRequest} signed
   * @param {(token: string) => void} onToken called at most once
   * @param {() => void} [onSilence] called if the form does not load
   */
  showSigned(signed, onToken, onSilence) {
    const { url, nonce, audience, device, signature, resume, comeback } = signed;
    const address = new URL(url, location.href);
    if (!/^https?:$/.test(address.protocol)) throw new Error(`The server's login address is not a web page: ${url}`);
    const signal = this.#restart();
    this.#again = () => this.showSigned(signed, onToken, onSilence);
    // The signature is all that a remembered device needs, so it stays out of the URL, which logs and proxies keep.
    const request = { type: "dlmp.request", nonce, device, signature, resume, comeback };
    address.searchParams.set("audience", audience);
    address.searchParams.set("origin", location.origin);

    const frame = Object.assign(document.createElement("iframe"), {
      title: "Log in",
      allow: "publickey-credentials-get; publickey-credentials-create; clipboard-write",
      src: address.href,
    });
    frame.addEventListener(
      "load",
      () => document.activeElement instanceof HTMLIFrameElement || frame.contentWindow?.focus(),
    );
    const timer = setTimeout(() => {
      this.#trouble.hidden = false;
      onSilence?.();
    }, patience);
    signal.addEventListener("abort", () => {
      clearTimeout(timer);
      frame.remove();
    });

    let answered = false;
    /** @param {MessageEvent} event */
    const listen = ({ source, origin, data }) => {
      if (source !== frame.contentWindow || origin !== address.origin) return;
      clearTimeout(timer);
      this.#again = undefined;
      this.#trouble.hidden = true;
      if (data?.type === "dlmp.ready") {
        frame.contentWindow?.postMessage(request, address.origin);
      } else if (data?.type === "dlmp.height" && Number.isFinite(data.height)) {
        frame.style.height = `${Math.min(Math.ceil(data.height), maxHeight)}px`;
      } else if (data?.type === "dlmp.login" && isToken(data.token) && !answered) {
        answered = true;
        onToken(data.token);
      }
    };
    addEventListener("message", listen, { signal });

    this.#panel.querySelector("svg")?.toggleAttribute("hidden", address.protocol !== "https:");
    byID("login-origin").textContent = address.origin;
    this.#trouble.querySelector("a")?.setAttribute("href", `${address.origin}/login`);
    this.#panel.append(frame);
    this.#panel.hidden = false;
  }

  /** Loads the form again if it has never answered. One that has may hold what the player typed. */
  retryLoad() {
    this.#again?.();
  }

  hide() {
    this.#again = undefined;
    this.#shown.abort();
    this.#panel.hidden = this.#trouble.hidden = true;
  }

  /** Takes down any earlier form, and returns the signal that will take down the next. */
  #restart() {
    this.hide();
    this.#shown = new AbortController();
    return this.#shown.signal;
  }
}

/** Has the login after the next reload go on by itself, if the device is remembered or comes back from a match. */
export const rejoinOnce = () => note("rejoin", "1");

function takeRejoin() {
  const resume = noted("rejoin") !== "";
  const comeback = resume ? noted("comeback") : "";
  note("rejoin", "");
  note("comeback", "");
  return { resume, comeback };
}

/** @param {unknown} token */
const isToken = (token) => typeof token === "string" && token.length <= limits.loginToken && /^[\w.-]+$/.test(token);
