// What the queue tells a player about things that went otherwise than planned.

/** @import { State } from "./types.js" */

export const away = "Matchmaking cannot be reached. This page keeps trying.";
export const unanswered = "Matchmaking did not answer. Try again.";
export const noRoute =
  "This match's server cannot be reached from a browser. Log in to the game with this account, and join it there.";
export const onlyRelays =
  "Every region here is reached through Steam's relay, which only an installed game with Steam can use.";
export const noRegion = "Choose at least one region.";

/** @type {Record<string, {title: string, text: string, link?: [string, string]} | undefined>} */
export const refusals = {
  guest: {
    title: "Guests cannot play ranked",
    text: "A rating needs an account that you can log in to again. Add a password or a passkey, and you keep all that you have.",
    link: ["Your account", "/account"],
  },
  not_logged_in: {
    title: "You are logged out",
    text: "Log in to play ranked.",
    link: ["Log in", "/login?next=/ranked"],
  },
};

/** @type {Record<string, string | undefined>} */
export const offences = {
  declined: "You declined a match.",
  unanswered: "You did not accept a match in time.",
  abandoned: "You left a match, or never joined it.",
};

/** @type {Record<string, {title: string, text: string} | undefined>} */
export const uncounted = {
  undelivered: {
    title: "Result not delivered",
    text: "The match's server has not reported how it ended. If it still does, the result will count. This is not your fault, and you can queue again.",
  },
  unsound: {
    title: "Match did not count",
    text: "Its server or the staff called it off. No rating has changed, and nobody has a penalty.",
  },
};

/** @type {Record<string, string | undefined>} */
const setbacks = {
  dissolved: "Not everyone accepted that match. You keep your place in the queue.",
  failed: "That match got no server that everyone could join. This is not your fault, and you keep your place.",
};

/** @type {Record<string, string | undefined>} */
const endings = {
  absent: "You left the queue because it was closed or offline for too long. There is no penalty.",
  expired: "Your last search found no match in time. There is no penalty.",
  removed: "You were taken out of the queue. There is no penalty.",
  unanswered: "You left the queue because a match was not accepted in time.",
  outage: "You left the queue because matchmaking had an outage while a match waited for you. There is no penalty.",
  no_route:
    "You left the queue because the servers in your regions cannot be reached from this client. There is no penalty.",
};

/** @type {Record<string, string | undefined>} what follows the name of a region that the search keeps out of */
export const faults = {
  no_server: "could not start a server",
  no_route: "has no server that this client can reach",
};

/**
 * Says why a player is back in the queue, or out of it. It is empty if that needs no words.
 * @param {State} state
 */
export function news({ phase, ticket, match }) {
  return (phase === "queued" ? setbacks[match?.status ?? ""] : endings[ticket?.ended ?? ""]) ?? "";
}

/**
 * Writes seconds as 0:07 or 1:02:03.
 * @param {number} seconds
 */
export function clock(seconds) {
  const whole = Math.max(0, seconds);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const two = (/** @type {number} */ part) => String(part).padStart(2, "0");
  return `${hours > 0 ? `${hours}:${two(minutes)}` : minutes}:${two(whole % 60)}`;
}
