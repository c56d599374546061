// The screens from the search to the match's end, and those that stand in for the queue.

import { button, h, link, playlistName, regionName, secondsUntil, teams, where } from "./parts.js";
import * as words from "./words.js";

/** @import { Refusal } from "./api.js" */
/** @import { Child } from "./parts.js" */
/** @import { Queue } from "./queue.js" */
/** @import { Avoidance, Match, State, Ticket } from "./types.js" */

/** How long "Decline" is dead, in milliseconds, so that a click that was meant for "Cancel" earns no penalty. */
const declineDelay = 700;

/**
 * @param {string} id
 * @param {boolean} waiting
 * @param {string} title
 * @param {Child[]} children
 */
function stage(id, waiting, title, ...children) {
  return h(
    `section.card.stage.${id}`,
    { id: `queue-stage-${id}` },
    waiting && h("div.pulse", {}),
    h("h2", { "data-say": "", "data-focus": "", tabindex: -1 }, title),
    ...children,
  );
}

export function connecting() {
  return stage("connecting", true, "Connecting to matchmaking");
}

/**
 * @param {Queue} queue
 * @param {Refusal} refusal
 */
export function refused(queue, { code, message }) {
  const { title, text, link: to } = words.refusals[code] ?? { title: "You cannot play ranked now", text: message };
  return stage(
    "refused",
    false,
    title,
    h("p", { dir: "auto" }, text),
    h("div.row", {}, to && link(queue, "a.button.primary", ...to), button(queue, "button", "retry", "Try again")),
  );
}

/**
 * @param {Queue} queue
 * @param {State} state
 */
export function searching(queue, state) {
  const waited = Math.floor((queue.feed.now() - Date.parse(state.ticket?.queued_at ?? state.time)) / 1000);
  const news = words.news(state);
  const meanwhile = queue.options.site
    ? "Close this and play on: you will be asked to accept the match."
    : "You will be asked to accept the match, so keep this open.";
  return stage(
    "searching",
    true,
    "Finding a match",
    h("p.muted", {}, h("bdi", {}, playlistName(queue, state.ticket?.playlist))),
    h("p.clock", { role: "timer", "aria-label": "Time waited" }, words.clock(waited)),
    news ? h("p.notice", { id: "queue-news", "data-say": "" }, news) : undefined,
    ...(state.ticket?.avoids ?? []).map((avoidance) => avoided(queue, avoidance)),
    h("p.hint", {}, `The search widens as you wait. ${meanwhile}`),
    button(queue, "button", "cancel", "Cancel"),
  );
}

/**
 * @param {Queue} queue
 * @param {Avoidance} avoidance
 */
function avoided(queue, { region, fault, until }) {
  const left = secondsUntil(queue, until);
  return (
    left > 0 &&
    h(
      "p.hint",
      { id: `queue-avoided-${region}` },
      h("bdi", {}, regionName(queue, region)),
      ` ${words.faults[fault] ?? "has failed"}, so the search leaves it out for `,
      h("b", { role: "timer" }, words.clock(left)),
      ".",
    )
  );
}

/**
 * @param {Queue} queue
 * @param {Match} match
 * @param {number} shownAt by the server's clock
 * @param {Ticket} [ticket] its regions are shown here too, since a proposal may follow a failed match before the search is seen
 */
export function proposal(queue, match, shownAt, ticket) {
  const [now, end] = [queue.feed.now(), Date.parse(match.accept_by ?? "")];
  const seats = Array.from({ length: match.size }, (_, i) => h(i < match.accepted ? "i.taken" : "i", {}));
  const disabled = Math.abs(now - shownAt) < declineDelay;
  const cost = ticket?.excused
    ? "An earlier match could not start, so declining this one brings no penalty."
    : "Declining, or not answering, keeps you out of the queue for a while.";
  return stage(
    "proposal",
    false,
    "Match found",
    where(queue, match),
    h("p.clock", { role: "timer", "aria-label": "Time left" }, words.clock(secondsUntil(queue, match.accept_by))),
    h("progress", { max: Math.max(1, end - shownAt), value: Math.max(0, end - now), "aria-hidden": "true" }),
    h("div.seats", {}, ...seats),
    h("p.tally", { "data-say": "" }, `${match.accepted} of ${match.size} accepted`),
    match.answer
      ? h("p.hint", { id: "queue-waiting" }, "You have accepted. If somebody else does not, you keep your place.")
      : h(
          "div.answers",
          { id: "queue-answers" },
          button(queue, "button.primary", "accept", "Accept"),
          button(queue, "button", "decline", "Decline", { disabled }),
          h("p.hint", {}, cost),
        ),
    ...(ticket?.avoids ?? []).map((avoidance) => avoided(queue, avoidance)),
  );
}

/**
 * @param {Queue} queue
 * @param {Match} match
 */
export function allocating(queue, match) {
  const title = match.status === "starting" ? "Starting the server" : "Finding a server";
  const hint = h("p.hint", {}, "Everyone has accepted. If no server starts, you keep your place in the queue.");
  return stage("allocating", true, title, where(queue, match), teams(match), hint);
}

/**
 * @param {Queue} queue
 * @param {Match} match
 */
export function assigned(queue, match) {
  if (queue.unreachable === match.id) {
    return stage(
      "unreachable",
      false,
      "Join from the installed game",
      where(queue, match),
      teams(match),
      h("p", {}, words.noRoute),
    );
  }
  const went = queue.joined === match.id;
  const left = secondsUntil(queue, match.join_by);
  return stage(
    "assigned",
    false,
    went || left === 0 ? "Your match is under way" : "Your match is ready",
    where(queue, match),
    teams(match),
    button(queue, "button.primary", "join", went || left === 0 ? "Rejoin" : "Join match"),
    !went &&
      left > 0 &&
      h("p", {}, "If you have not joined yet, you have ", h("b", { role: "timer" }, words.clock(left)), "."),
    h("p.hint", {}, "Staying away counts as a loss, and brings a penalty."),
  );
}

/**
 * @param {Queue} queue
 * @param {Match} match
 */
export function settling(queue, match) {
  return stage("settling", true, "Working out the ratings", where(queue, match), teams(match));
}
