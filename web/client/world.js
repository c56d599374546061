// The player's part in the world. It takes the server's messages about it, runs the stage frame by frame, and tells
// the server where the player is.

import { AIMING } from "../scene/flags.js";
import { Voice } from "../voice/voice.js";
import { blipsOf } from "./blips.js";
import { Combat } from "./combat.js";
import { Editor } from "./editor.js";
import { Fleet } from "./fleet.js";
import { KeyHint } from "./key-hint.js";
import { Life } from "./life.js";
import { Missions } from "./missions.js";
import { Others } from "./others.js";
import { Prompts } from "./prompts.js";
import { Radar } from "./radar.js";
import { Seat } from "./seat.js";
import { Surroundings } from "./surroundings.js";

/** @import { Stage } from "../scene/stage.js" */
/** @import { Sound } from "../sound/sound.js" */
/** @import { Bindings } from "./bindings.js" */
/** @import { Message } from "./codec.js" */
/** @import { Connection } from "./connection.js" */
/** @import { Input } from "./input.js" */
/** @import { Status } from "./others.js" */

/** @typedef {ReturnType<Input["controls"]>} Controls */

/**
 * What the parts of the world share.
 * @typedef {object} Session
 * @property {number} player This player's id.
 * @property {Life} life
 * @property {Others} others
 * @property {Fleet} fleet
 * @property {Stage} stage
 * @property {Sound} sound
 * @property {Prompts} prompts
 * @property {(message: Message) => void} send
 * @property {() => boolean} isDrawing False in a background tab, where what lasts a moment would only pile up.
 */

/** A longer frame, as after a spell in the background, counts as this many seconds. */
const maxFrame = 0.25;
/** With no frame for this many milliseconds, the page is taken to be hidden. */
const stalled = 1000;

export class World {
  #connection;
  #input;
  #hint;
  #interval;
  /** @type {Session} */
  #session;
  #combat;
  #seat;
  #surroundings;
  #missions;
  #editor;
  #voice;
  #radar = new Radar();
  #seen = 0;
  #moveDue = 0;
  #request = 0;
  #drawnAt = -Infinity;

  /**
   * @param {{stage: Stage, sound: Sound, connection: Connection, input: Input, bindings: Bindings}} parts
   * @param {number} stepRate
   */
  constructor({ stage, sound, connection, input, bindings }, stepRate) {
    this.#connection = connection;
    this.#input = input;
    this.#hint = new KeyHint(bindings);
    this.#interval = 1000 / Math.max(1, stepRate);
    this.#session = {
      player: 0,
      life: new Life(),
      others: new Others(this.#interval),
      fleet: new Fleet(this.#interval),
      stage,
      sound,
      prompts: new Prompts(bindings),
      send: (message) => connection.send(message),
      isDrawing: () => performance.now() - this.#drawnAt < stalled,
    };
    this.#combat = new Combat(this.#session);
    this.#seat = new Seat(this.#session);
    this.#surroundings = new Surroundings(this.#session);
    this.#missions = new Missions(this.#session, connection.clock);
    this.#editor = new Editor(this.#session, input, bindings);
    this.#voice = new Voice({ bindings, hint: this.#hint, session: this.#session });
    input.afterAction = (action, pressed) => this.#voice.act(action, pressed);
  }

  /** @param {Message} message */
  handle(message) {
    this.#follow(message, performance.now());
    this.#session.fleet.receive(message);
    this.#seat.handle(message);
    this.#combat.handle(message);
    this.#surroundings.handle(message);
    this.#missions.handle(message);
    this.#editor.handle(message);
    this.#voice.handle(message);
  }

  /**
   * Draws frames until stop is called or one fails.
   * @param {(error: unknown) => void} onError
   */
  run(onError) {
    this.stop();
    /** @type {number | undefined} */
    let before;
    /** @param {number} now */
    const frame = (now) => {
      this.#request = requestAnimationFrame(frame);
      try {
        this.#frame(now, Math.min(maxFrame, (now - (before ?? now)) / 1000));
      } catch (error) {
        this.stop();
        onError(error);
      }
      before = now;
    };
    this.#request = requestAnimationFrame(frame);
  }

  stop() {
    cancelAnimationFrame(this.#request);
    this.#session.sound.hush();
  }

  /** Stops for good, and gives back the microphone. */
  end() {
    this.stop();
    this.#voice.end();
  }

  /**
   * Keeps up with who is in the world, this player included.
   * @param {Message} message
   * @param {number} now
   */
  #follow(message, now) {
    const session = this.#session;
    const { life, others, fleet, stage } = session;
    switch (message.type) {
      case "Admitted":
        session.player = message.player;
        break;
      case "Spawn":
      case "Teleport":
        life.place(message, now);
        if (message.type === "Teleport") stage.move(message.pose, message.keepCamera || message.vehicle !== 0);
        else stage.place(session.player, message.pose);
        document.body.toggleAttribute("data-spawned", true);
        break;
      case "Despawn":
        life.end();
        stage.remove();
        document.body.toggleAttribute("data-spawned", false);
        break;
      case "Died":
        if (message.life === life.id)
          life.death = { ...message, at: now, killerName: others.get(message.killer)?.name ?? "" };
        break;
      case "Respawning":
        if (life.death) life.death.respawnAt = now + message.in;
        break;
      case "Enter":
        return others.enter(message.player, message.name);
      case "Leave":
        return others.leave(message.player);
      case "Status":
        if (message.player === session.player) life.status = message;
        else others.describe(message.player, message);
        break;
      case "Snapshot": {
        const time = this.#connection.clock.toLocal(message.time, now);
        this.#seen = message.step;
        others.record(message.players, time, now, message.time);
        fleet.record(message, time, now);
      }
    }
  }

  /**
   * @param {number} now
   * @param {number} elapsed seconds
   */
  #frame(now, elapsed) {
    const { life, others, fleet, stage, prompts, send } = this.#session;
    const { gunner } = this.#combat;
    // While the connection is down the server has the player standing still, so here too they can only look around.
    const held = this.#connection.resuming;
    const seconds = held ? 0 : elapsed;
    const controls = this.#input.controls(elapsed);
    if (held) Object.assign(controls, { forward: 0, right: 0, jump: false, fire: false, pressed: new Set() });
    fleet.advance(stage.space, now);
    const offers = this.#seat.frame(seconds, controls);
    const { ride } = this.#seat;
    const figures = others.at(now).map((other) => ({
      ...other,
      appearance: this.#appearance(other, (other.flags & AIMING) !== 0),
      friend: life.isFriend(other.group),
      speaking: this.#voice.isSpeaking(other.id),
    }));
    const missions = this.#missions;
    const { props } = this.#surroundings;
    missions.advance();
    stage.frame(seconds, controls, figures, {
      self: this.#self(now, controls),
      vehicles: fleet.vehicles,
      props: [...props, ...missions.markers],
      sketch: (view, map) => this.#editor.sketch(view, map, controls),
      screened: (eye, path) => fleet.trace(eye, path, ride?.vehicle)?.vehicle,
    });
    this.#drawnAt = performance.now();
    if (!held) this.#report(now);
    this.#combat.frame(now, seconds, controls, ride);
    this.#surroundings.frame(ride !== undefined);
    missions.point();
    this.#radar.frame(now, stage, ride !== undefined, () => blipsOf(figures, fleet.vehicles, props, missions));

    if (controls.pressed.has("jump") && life.mayAskToRespawn(now)) send({ type: "SpawnRequest" });
    // A frame's time can be earlier than a message's, which would start a countdown of 3 seconds at 4.
    prompts.showDeath(life, performance.now());
    const stuck = life.alive && life.frozen;
    prompts.offer(missions.playing ? [] : stuck ? [{ text: "You cannot move" }] : controls.aim ? [] : offers);
    const driving = missions.playing ? "racing" : "driving";
    const place = life.flying ? "flying" : ride ? (ride.driving ? driving : "riding") : "walking";
    this.#hint.show(life.alive ? place : "dead", gunner.inventory.owned.length > 0);
  }

  /**
   * @param {number} now
   * @param {Controls} controls
   * @returns {import("../scene/avatar.js").Self}
   */
  #self(now, controls) {
    const { life, others, fleet, stage } = this.#session;
    const { gunner } = this.#combat;
    const { ride } = this.#seat;
    const armed = life.alive && !life.flying && !ride?.driving;
    const bearing = armed ? gunner.bearing(controls, now) : undefined;
    const status = {
      ...life.status,
      ...this.#seat.place,
      dead: !life.alive,
      weapon: (armed && gunner.inventory.held?.id) || 0,
    };
    const reloading = gunner.inventory.reloadProgress(now) !== undefined;
    const position = stage.pose()?.position;
    return {
      ...bearing,
      appearance: { ...this.#appearance(status, bearing?.facesAim ?? false), reloading },
      frozen: life.frozen,
      flying: life.flying,
      killer: others.drawn.find(({ id }) => id === life.death?.killer)?.position,
      ride,
      obstacles: position && fleet.solidsNear(position),
    };
  }

  /**
   * @param {Status} status
   * @param {boolean} aiming
   * @returns {import("../scene/actor.js").Appearance}
   */
  #appearance({ dead, weapon, color, vehicle: id, seat }, aiming) {
    const held = this.#combat.gunner.inventory.table.get(weapon);
    const vehicle = this.#session.fleet.get(id);
    return { dead, color, aiming, weapon: held && (held.look || "plain"), seat: vehicle && { vehicle, index: seat } };
  }

  /**
   * Sends the player's pose when one is due, and remembers it for the shots that will be tested against it.
   * @param {number} now
   */
  #report(now) {
    const { life, stage, send } = this.#session;
    const { ride } = this.#seat;
    const pose = life.alive && now >= this.#moveDue && stage.pose();
    if (!pose) return;
    // The beat is kept across frames that do not divide the step, but missed beats are not made up for.
    this.#moveDue = Math.max(this.#moveDue, now - this.#interval / 2) + this.#interval;
    const time = now >>> 0;
    const drive = ride?.drive(this.#seen, time);
    if (drive) send(drive);
    else if (!ride?.driving) send({ type: "Move", life: life.id, epoch: life.epoch, pose, seen: this.#seen, time });
    life.history.add(time, pose.position);
  }
}
