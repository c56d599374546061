// The entry of /play: checks the browser, finds the server and connects to it.

import { Stage } from "../scene/stage.js";
import { capabilities } from "./codec.js";
import { Connection } from "./connection.js";
import { generateKeys } from "./device.js";
import { byID } from "./dom.js";
import { Game } from "./game.js";
import { learnLayout } from "./keys.js";
import { isCapable } from "./overlay.js";
import { showEnding } from "./screens.js";

/** Returns a stage, or throws what the browser lacks, before the player has typed a password for nothing. */
async function prepare() {
  if (!isSecureContext) throw new Error("The game needs a secure page. Open it by its https:// address.");
  if (!isCapable() || !(await generateKeys().catch(() => false))) {
    throw new Error("It is too old. Use a current version of Chrome, Edge, Firefox or Safari.");
  }
  return new Stage(/** @type {HTMLCanvasElement} */ (byID("world")), byID("tags"));
}

async function findSocket() {
  const answer = await fetch("/server.json", { cache: "no-store", signal: AbortSignal.timeout(15_000) });
  const url = new URL((await answer.json()).websocket, location.href);
  url.protocol = location.protocol === "https:" ? "wss:" : "ws:";
  return url;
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
      game = new Game(connection, session, stage);
    },
    message: (message) => game?.handle(message),
    end(ending) {
      game?.end();
      showEnding(ending);
    },
  };
  const connection = new Connection(url, listener, capabilities.voice);
  addEventListener("pagehide", () => connection.close({ cause: "quit", reason: "" }));
}

async function main() {
  learnLayout();
  const [stage, url] = await Promise.allSettled([prepare(), findSocket()]);
  if (stage.status === "rejected")
    showEnding({ cause: "unsupported", reason: stage.reason?.message ?? String(stage.reason) });
  else if (url.status === "rejected") showEnding({ cause: "unreachable", reason: "" });
  else connect(url.value, stage.value);
}

main();
