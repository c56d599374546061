// The entry of /play: checks the browser, finds the server and connects to it.

import { Stage } from "../scene/stage.js";
import { capabilities } from "./codec.js";
import { Connection } from "./connection.js";
import { generateKeys } from "./device.js";
import { byID } from "./dom.js";
import { Game } from "./game.js";
import { arrive } from "./journey.js";
import { learnLayout } from "./keys.js";
import { hasJoin, MatchVisit } from "./match.js";
import { isCapable } from "./overlay.js";
import { showEnding, showMatchEnding } from "./screens.js";
import { importSettings } from "./settings.js";

/** Returns a stage, or throws what the browser lacks, before the player has typed a password for nothing. */
async function prepare() {
  if (!isSecureContext) throw new Error("The game needs a secure page. Open it by its https:// address.");
  if (!isCapable() || !(await generateKeys().catch(() => false))) {
    throw new Error("It is too old. Use a current version of Chrome, Edge, Firefox or Safari.");
  }
  return new Stage(/** @type {HTMLCanvasElement} */ (byID("world")), byID("tags"));
}

const visit = new MatchVisit();
const wantsQueue = arrive();

/** @param {import("./screens.js").Ending} ending */
const end = (ending) => (visit.isMatch ? showMatchEnding(ending, visit.back) : showEnding(ending));

async function findServer() {
  const answer = await fetch("/server.json", { cache: "no-store", signal: AbortSignal.timeout(15_000) });
  const server = await answer.json();
  const url = new URL(server.websocket, location.href);
  url.protocol = location.protocol === "https:" ? "wss:" : "ws:";
  return { url, refusal: visit.meet(server) };
}

/**
 * @param {URL} url
 * @param {Stage} stage
 */
function connect(url, stage) {
  /** @type {Game | undefined} */
  let game;
  /** @type {ConstructorParameters<typeof Connection>[1]} */
  const listener = {
    open(session) {
      game = new Game(connection, session, stage, { visit, wantsQueue });
    },
    message: (message) => game?.handle(message),
    end(ending) {
      game?.end();
      end(ending);
    },
  };
  const connection = new Connection(url, listener, capabilities.voice | capabilities.ranked, visit.key);
  addEventListener("pagehide", () => connection.close({ cause: "quit", reason: "" }));
}

async function main() {
  learnLayout();
  importSettings(visit.settings);
  // A link that differs from this page only in its fragment loads nothing by itself.
  addEventListener("hashchange", () => hasJoin() && location.reload());
  const [stage, server] = await Promise.allSettled([prepare(), findServer()]);
  if (stage.status === "rejected") end({ cause: "unsupported", reason: stage.reason?.message ?? String(stage.reason) });
  else if (server.status === "rejected") end({ cause: "unreachable", reason: "" });
  else if (server.value.refusal) end(server.value.refusal);
  else connect(server.value.url, stage.value);
}

main();
