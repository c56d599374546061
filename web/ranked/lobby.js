// The screen of a player who is in no queue: the last result, a penalty, the playlists and the regions.

import { button, h, link, secondsUntil, teams, where } from "./parts.js";
import * as words from "./words.js";

/** @import { Queue } from "./queue.js" */
/** @import { Regions } from "./regions.js" */
/** @import { Match, Playlist, Region, State } from "./types.js" */

const outcomes = { win: "Victory", loss: "Defeat", draw: "Draw" };

/**
 * @param {Queue} queue
 * @param {State} state
 * @param {Regions} regions
 */
export function lobby(queue, state, regions) {
  const wait = secondsUntil(queue, state.penalty?.ends_at);
  const nowhere = !regions.all.some((region) => regions.wanted(region));
  const news = wait === 0 && words.news(state);
  return [
    state.ticket?.ended === "played" && state.match && result(queue, state.match),
    wait > 0 && penalty(state, wait),
    news ? h("p.notice", { id: "queue-news", "data-say": "" }, news) : undefined,
    h("div.playlists", { id: "queue-playlists" }, ...queue.playlists.map((p) => card(queue, p, wait > 0 || nowhere))),
    h(
      "section.card.regions",
      { id: "queue-regions" },
      h("h2", {}, "Regions"),
      h("div.row", {}, ...regions.all.map((region) => regionChoice(regions, region))),
      nowhere
        ? h("p.error", { role: "alert" }, regions.usable.length > 0 ? words.noRegion : words.onlyRelays)
        : h("p.hint", {}, "You are matched only in the regions that are on, and in a slow one only if all are slow."),
    ),
  ];
}

/**
 * @param {State} state
 * @param {number} wait
 */
function penalty({ penalty }, wait) {
  return h(
    "section.notice.warning.penalty",
    { id: "queue-penalty" },
    h("strong", { "data-say": "" }, words.offences[penalty?.offence ?? ""] ?? "You have a penalty."),
    h("p", {}, "You can queue again in ", h("b", { role: "timer" }, words.clock(wait)), "."),
    h("p.hint", {}, "The wait grows each time that this happens within a day."),
  );
}

/**
 * @param {Queue} queue
 * @param {Match} match
 */
function result(queue, match) {
  const uncounted = words.uncounted[match.status];
  const own = match.players?.find(({ slot }) => slot === match.slot);
  const [before, after] = [Math.round(own?.rating_before ?? 0), Math.round(own?.rating_after ?? 0)];
  const move = `${after < before ? "−" : "+"}${Math.abs(after - before)}`;
  return h(
    "section.card.stage.result",
    { id: "queue-result", "data-outcome": match.outcome, "data-status": match.status },
    h(
      "h2",
      { "data-say": "", "data-focus": "", tabindex: -1 },
      match.outcome ? outcomes[match.outcome] : uncounted?.title,
    ),
    where(queue, match),
    match.outcome
      ? h(
          "p.rating-move",
          {},
          `${before} → `,
          h("b", {}, String(after)),
          " ",
          h(`span.${after < before ? "down" : "up"}`, {}, move),
        )
      : h("p", {}, uncounted?.text),
    teams(match),
    link(queue, "a", "Match details", `/ranked/matches/${match.id}`),
  );
}

/**
 * @param {Queue} queue
 * @param {Playlist} playlist
 * @param {boolean} closed
 */
function card(queue, { id, name, team_size, require_steam }, closed) {
  const standing = queue.standings.find(({ playlist }) => playlist === id);
  const lacksSteam = require_steam && !queue.session?.steam;
  const heading = `queue-playlist-${id}`;
  const record = standing?.rank
    ? `Rank ${standing.rank} · ${standing.wins} won, ${standing.losses} lost${standing.draws ? `, ${standing.draws} drawn` : ""}`
    : standing && "No result yet";
  return h(
    "section.card.playlist",
    { "data-playlist": id },
    h(
      "header.row",
      {},
      h("h2", { id: heading }, h("bdi", {}, name)),
      h("span.badge", {}, `${team_size}v${team_size}`),
      require_steam && h("span.badge", {}, "Steam only"),
    ),
    h("p", {}, h("b.rating", {}, standing ? String(Math.round(standing.rating)) : "–"), h("span.muted", {}, " rating")),
    lacksSteam
      ? h("p.hint", {}, "This playlist needs Steam to be linked to ", link(queue, "a", "your account", "/account"), ".")
      : h("p.hint", {}, record),
    button(queue, "button.primary", "find", "Find match", {
      subject: id,
      disabled: closed || lacksSteam,
      describedBy: heading,
    }),
  );
}

/**
 * @param {Regions} regions
 * @param {Region} region
 */
function regionChoice(regions, region) {
  const latency = regions.measured.get(region.id);
  const usable = regions.usable.includes(region);
  let distance = "not measured";
  if (!usable) distance = "needs Steam's relay";
  else if (latency !== undefined) distance = `${latency} ms`;
  else if (regions.silent(region)) distance = "no answer";
  else if (region.probe_url) distance = "measuring…";
  const attributes = {
    type: "button",
    role: "checkbox",
    "aria-checked": String(regions.wanted(region)),
    "data-do": "region",
    "data-subject": region.id,
    disabled: !usable && "",
  };
  return h("button.region", attributes, h("bdi", {}, region.name), h("span.muted", {}, distance));
}
