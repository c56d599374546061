import { Sound } from "../sound/sound.js";
import { Bindings, isBuiltIn } from "./bindings.js";
import { byID } from "./dom.js";
import { announce, showPing, toast } from "./hud.js";
import { Input } from "./input.js";
import { LoginForm } from "./login.js";
import { MapLoader } from "./map_loader.js";
import { Menu } from "./menu.js";
import { showScreen } from "./screens.js";
import { Views } from "./views.js";
import { Warnings } from "./warnings.js";
import { World } from "./world.js";

/** @import { ActionInfo, Message, Messages } from "./codec.js" */

/** The kinds of Notice, by tone. */
const tones = /** @type {const} */ (["info", "error", "announcement"]);

/** One session, from the server's Welcome to its end. It hands each message to the part that it concerns. */
export class Game {
  #connection;
  #session;
  #stage;
  #bindings;
  #input;
  #menu;
  #views;
  #warnings;
  #world;
  #login = new LoginForm();
  /** @type {Messages["Admitted"] | undefined} */
  #player;
  #maps = new MapLoader({
    show: (map) => this.#show(map),
    fail: (error) => this.#fail("The map could not be loaded", error),
  });
  /** @type {(() => boolean) | undefined} while the world stands still, whether the map that it waits for has come */
  #awaited = () => true;
  #playing = false;

  /**
   * @param {import("./connection.js").Connection} connection
   * @param {import("./connection.js").Session} session
   * @param {import("../scene/stage.js").Stage} stage
   */
  constructor(connection, session, stage) {
    this.#connection = connection;
    this.#session = session;
    this.#stage = stage;
    this.#bindings = new Bindings(session.serverKey);
    const sound = new Sound();
    for (const gesture of ["pointerdown", "keydown"]) addEventListener(gesture, () => sound.unlock());
    this.#input = new Input(byID("world"), this.#bindings, {
      action: (action, pressed) => this.#act(action, pressed),
      escape: () => this.#menu.open(),
    });
    this.#views = new Views(byID("views"), byID("world"), {
      send: (message) => connection.send(message),
      toggle: () => this.#assignControls(),
      resume: () => this.#input.relock(),
    });
    this.#views.showKeys(this.#bindings);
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
    this.#warnings = new Warnings({
      toggle: () => this.#assignControls(),
      acknowledge: (id) => connection.send({ type: "Acknowledge", id }),
    });
    this.#world = new World(
      { stage, sound, connection, input: this.#input, bindings: this.#bindings },
      session.stepRate,
    );
    this.#views.setClickable(true);
  }

  /** @param {Message} message */
  handle(message) {
    this.#world.handle(message);
    switch (message.type) {
      case "Pong":
        return showPing(this.#connection.clock.roundTrip);
      case "LoginRequest":
        return this.#askToLogIn(message);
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
      case "ChatLine":
        return this.#tell("chat", message.text, message.name, message.player);
      case "Notice":
        return this.#tell(tones[message.tone] ?? "info", message.text);
      case "Warning":
        return this.#warnings.add(message);
      case "ViewOpen":
        if (!this.#player) showScreen("login");
        return this.#views.open(message);
      case "ViewState":
        return this.#views.setState(message);
      case "ViewResult":
        return this.#views.resolve(message);
      case "ViewClose":
        return this.#views.close(message.view);
    }
  }

  end() {
    this.#maps.stop();
    this.#playing = false;
    this.#world.stop();
    this.#login.hide();
    this.#views.closeAll();
    this.#warnings.clear();
    this.#menu.close();
  }

  /** Warnings and the menu come before views, and views before the game. */
  #assignControls() {
    const covered = this.#menu.isOpen || this.#warnings.isOpen;
    this.#views.suspend(covered);
    const inGame = this.#playing && !covered && !this.#views.hasFocus;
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
    if (pressed && action.focuses) this.#views.focus(action.focuses, action.prefill);
  }

  /** @param {Messages["LoginRequest"]} request */
  #askToLogIn(request) {
    showScreen("login");
    this.#login
      .show(request, this.#session, (token) => this.#connection.send({ type: "Login", token }))
      .catch((error) => this.#fail("The login form could not be shown", error));
  }

  /** @param {Messages["Admitted"]} player */
  #admit(player) {
    this.#player = player;
    byID("menu-player").textContent = player.name;
    this.#login.hide();
    this.#views.setClickable(false);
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
   * @param {import("../bridge/messages.js").ChatLine["kind"]} kind
   * @param {string} text
   */
  #tell(kind, text, name = "", player = 0) {
    const line = { kind, text, name, player, own: player === this.#player?.player, time: Date.now() };
    const shown = this.#views.chat(line);
    if (kind === "announcement") announce(text);
    else if (!shown) toast(line);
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
