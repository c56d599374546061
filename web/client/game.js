import { Sound } from "../sound/sound.js";
import { Bindings, isBuiltIn } from "./bindings.js";
import { byID } from "./dom.js";
import { showPing } from "./hud.js";
import { Input } from "./input.js";
import { depart, signOffer } from "./journey.js";
import { fetchMap } from "./map.js";
import { MapLoader } from "./map-loader.js";
import { Menu } from "./menu.js";
import { Overlay } from "./overlay.js";
import { despiteDrops, Reconnecting } from "./reconnecting.js";
import { showScreen } from "./screens.js";
import { World } from "./world.js";

/** @import { ActionInfo, Message, Messages } from "./codec.js" */

/** One session, from the server's Welcome to its end. It hands each message to the part that it concerns. */
export class Game {
  #connection;
  #session;
  #stage;
  #visit;
  #wantsQueue;
  #bindings;
  #input;
  #menu;
  #overlay;
  #world;
  #reconnecting = new Reconnecting();
  #maps = new MapLoader(
    { show: (map) => this.#show(map), fail: (error) => this.#fail("The map could not be loaded", error) },
    (hash) => despiteDrops(this.#connection, (signal) => fetchMap(hash, signal)),
  );
  /** @type {(() => boolean) | undefined} while the world stands still, whether the map that it waits for has come */
  #awaited = () => true;
  #playing = false;
  #ended = false;

  /**
   * @param {import("./connection.js").Connection} connection
   * @param {import("./connection.js").Session} session
   * @param {import("../scene/stage.js").Stage} stage
   * @param {{visit: import("./match.js").MatchVisit, wantsQueue: boolean}} arrival
   */
  constructor(connection, session, stage, { visit, wantsQueue }) {
    this.#connection = connection;
    this.#session = session;
    this.#stage = stage;
    this.#visit = visit;
    this.#wantsQueue = wantsQueue;
    // Each match has a server with a new key.
    this.#bindings = new Bindings(visit.isMatch ? "match" : session.serverKey);
    const sound = new Sound();
    for (const gesture of ["pointerdown", "keydown"]) addEventListener(gesture, () => sound.unlock());
    this.#input = new Input(byID("world"), this.#bindings, {
      action: (action, pressed) => this.#act(action, pressed),
      escape: () => this.#menu.open(),
    });
    this.#overlay = new Overlay({
      send: (message) => connection.send(message),
      toggle: () => this.#assignControls(),
      resume: () => this.#input.relock(),
      greet: () => visit.isMatch || showScreen("login"),
      alert: () => sound.play("finish"),
      depart,
    });
    this.#overlay.showKeys(this.#bindings);
    this.#menu = new Menu(this.#bindings, {
      toggle: () => this.#assignControls(),
      resume: () => this.#input.lock(),
      leave: () => connection.close({ cause: "quit", reason: "" }),
      quality: (quality) => stage.setQuality(quality),
      volume: (share) => sound.setVolume(share),
      sensitivity: (factor) => {
        this.#input.sensitivity = factor;
      },
    });
    this.#world = new World(
      { stage, sound, connection, input: this.#input, bindings: this.#bindings },
      session.stepRate,
    );
    connection.addEventListener("drop", () => this.#reconnecting.show(true));
    connection.addEventListener("resume", () => {
      this.#reconnecting.show(false);
      this.#overlay.retryLoads();
    });
  }

  /** @param {Message} message */
  handle(message) {
    this.#world.handle(message);
    this.#overlay.handle(message);
    switch (message.type) {
      case "Pong":
        return showPing(this.#connection.clock.roundTrip);
      case "LoginRequest":
        return this.#askToLogIn(message);
      case "Ranked":
        return this.#offerQueue(message);
      case "Admitted":
        return this.#admit(message);
      case "World":
        return this.#maps.want(message.map);
      case "Spawn":
      case "Teleport":
        return this.#awaitGround();
      case "Actions":
        return this.#bindings.declare(message.list);
      case "Contexts":
        return this.#bindings.setContexts(message.stack);
    }
  }

  end() {
    this.#ended = true;
    this.#reconnecting.show(false);
    this.#maps.stop();
    this.#playing = false;
    this.#world.end();
    this.#overlay.clear();
    this.#menu.close();
  }

  /** The menu and the overlay come before the game. */
  #assignControls() {
    this.#overlay.cover(this.#menu.isOpen);
    const inGame = this.#playing && !this.#menu.isOpen && !this.#overlay.holder;
    this.#input.enable(inGame);
    document.body.toggleAttribute("data-controls", inGame);
  }

  /**
   * @param {ActionInfo} action
   * @param {boolean} pressed
   */
  #act(action, pressed) {
    if (isBuiltIn(action)) return;
    this.#connection.send({ type: "Action", name: action.name, pressed });
    if (pressed) this.#overlay.press(action);
  }

  /** @param {Messages["LoginRequest"]} request */
  #askToLogIn(request) {
    if (this.#visit.isMatch || !request.nonce) {
      const token = this.#visit.answer(request);
      return typeof token === "string"
        ? this.#connection.send({ type: "Login", token })
        : this.#connection.close(token);
    }
    showScreen("login");
    this.#overlay.login
      .show(request, this.#session, (token) => this.#connection.send({ type: "Login", token }))
      .catch((error) => this.#fail("The login form could not be shown", error));
  }

  /** @param {Messages["Ranked"]} message */
  #offerQueue(message) {
    const open = message.open || this.#wantsQueue;
    this.#wantsQueue = false;
    signOffer({ ...message, open }, this.#session)
      .then((offer) => this.#ended || this.#overlay.ranked.offer(offer))
      .catch((error) => console.error("The ranked queue could not be shown", error));
  }

  /** @param {Messages["Admitted"]} player */
  #admit(player) {
    byID("menu-player").textContent = player.name;
    if (this.#visit.isMatch) byID("leave").textContent = "Leave the match";
    showScreen("loading");
  }

  /** A player who is put somewhere while a map is on its way would fall through the ground that they are about to be given. */
  #awaitGround() {
    const arrived = this.#maps.mark();
    if (arrived()) return;
    this.#awaited = arrived;
    this.#world.stop();
  }

  /**
   * Play goes on in the old map until the new one is here, and then in the new one from the same place.
   * @param {import("../scene/stage.js").MapDocument | null} map
   */
  #show(map) {
    this.#stage.loadMap(map);
    if (!this.#awaited?.()) return;
    this.#awaited = undefined;
    this.#world.run((error) => this.#fail("The world could not be drawn", error));
    if (!this.#playing) this.#connection.send({ type: "SpawnRequest" });
    this.#playing = true;
    showScreen("playing");
    this.#assignControls();
  }

  /**
   * @param {string} what
   * @param {unknown} error
   */
  #fail(what, error) {
    console.error(what, error);
    this.#connection.close({ cause: "failed", reason: `${what}: ${error instanceof Error ? error.message : error}` });
  }
}
