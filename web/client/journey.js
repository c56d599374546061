// A browser's way from a game to its ranked match, and back.

import { toBase64url } from "./base64url.js";
import { revision } from "./codec.js";
import { rejoinOnce } from "./login.js";
import { exportSettings, note, noted } from "./settings.js";

/** @import { Departure } from "./ranked-frame.js" */

/**
 * Signs the visit that a Ranked message names.
 * @param {import("./codec.js").Messages["Ranked"]} message
 * @param {Pick<import("./connection.js").Session, "serverKey" | "device">} session
 * @returns {Promise<import("./ranked.js").SignedOffer>}
 */
export async function signOffer({ url, visit, action, open }, { serverKey, device }) {
  const signature = await device.sign(new TextEncoder().encode(`dlmp ranked v1\n${serverKey}\n${visit}`));
  const proof = { device: toBase64url(device.publicKey), signature: toBase64url(signature) };
  return { url, visit, action, open, audience: serverKey, ...proof, revision, native: false, routes: ["websocket"] };
}

/**
 * Leaves for a match. Its server has another origin, where the browser keeps none of the player's keys and settings.
 * @param {Departure} departure
 */
export function depart({ url, comeback }) {
  if (!/^https?:\/\//.test(url)) throw new Error("The match's address is not a web page.");
  note("away", "1");
  note("comeback", comeback);
  location.assign(`${url}&${new URLSearchParams({ settings: exportSettings() })}`);
}

/**
 * Reports whether the player wants the queue at once: the site's way back from a match says so, or this tab has left for one.
 * Only in such a tab does the login go on by itself, since any page can link here.
 */
export function arrive() {
  const [linked, away] = [location.hash === "#ranked", noted("away") !== ""];
  if (linked) history.replaceState(null, "", location.pathname + location.search);
  if (away) rejoinOnce();
  note("away", "");
  return linked || away;
}
