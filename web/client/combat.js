// A fight as this player lives it. It gives the rules of gunner.js and projectiles.js their targets, and turns what
// they and the server report into flashes, sounds and marks on the screen.

import { addScaled, distance, normalize, raise, subtract } from "../physics/vector.js";
import { Gunner, isMelee } from "./gunner.js";
import { grantKinds } from "./inventory.js";
import { Projectiles, velocityOf } from "./projectiles.js";
import { Reticle } from "./reticle.js";
import { body, trace } from "./trace.js";

/** @import { Vec3 } from "../physics/vector.js" */
/** @import { Message, Messages } from "./codec.js" */
/** @import { Impact, Targets } from "./trace.js" */
/** @import { Session } from "./world.js" */

/** By how many radians a shot throws the view up, by the weapon's look. */
const recoils = new Map(
  Object.entries({ pistol: 0.022, rifle: 0.014, shotgun: 0.07, sniper: 0.05, launcher: 0.05, club: 0 }),
);
const plainRecoil = 0.015;
/** An explosion shakes the view within this many times its radius. */
const shakeReach = 6;
/** How far above a seat its occupant's shots leave, in metres. */
const seatedChest = 1.1;

export class Combat {
  #session;
  #reticle = new Reticle();
  #projectiles = new Projectiles();
  /** Where the last shot at this player came from, for an attacker who is not drawn. */
  #lastShot = { shooter: 0, origin: /** @type {Vec3} */ ([0, 0, 0]) };

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
    this.gunner = new Gunner(session.life, {
      send: session.send,
      fired: (shot) => this.#fired(shot),
      handled: (event) => {
        session.sound.play(event === "loaded" ? "equip" : event);
        if (event === "equip" || event === "dry") session.prompts.showWeapons(this.gunner.inventory);
      },
    });
  }

  /**
   * Takes a message from the socket's own event, so nothing here waits for a frame.
   * @param {Message} message
   */
  handle(message) {
    const { life, others, stage, send } = this.#session;
    const { inventory } = this.gunner;
    const mine = "life" in message && message.life === life.id && life.alive;
    switch (message.type) {
      case "Weapons":
        return inventory.define(message.list);
      case "Spawn":
      case "Despawn":
        return inventory.clear();
      case "Grant":
        return mine && this.#grant(message);
      case "Equip":
        return mine && this.gunner.equip(message.weapon);
      case "Incoming":
        this.#lastShot = message;
        return send(life.confirm(message, others.get(message.shooter)?.status.group ?? 0, stage.space));
      case "Hurt":
        return mine && this.#hurt(message);
      case "Hit":
        return this.#hit(message);
      case "Gunfire":
        return message.shots.map((shot) => this.#witness(shot));
      case "Explosion":
        return this.#explode(message);
      case "Snapshot":
        return this.#session.isDrawing() || this.#fly(performance.now());
    }
  }

  /**
   * Runs after a frame is drawn, so that shots meet what the player saw.
   * @param {number} now
   * @param {number} seconds
   * @param {import("./world.js").Controls} controls
   * @param {{vehicle: number, driving: boolean}} [ride]
   */
  frame(now, seconds, controls, ride) {
    const { life, stage, others } = this.#session;
    const { gunner } = this;
    const { view } = stage;
    const position = stage.pose()?.position;
    const able = life.alive && !life.frozen && !life.flying && !ride?.driving;
    const footing = able &&
      view &&
      position && {
        targets: this.#targets(this.#session.player, ride?.vehicle),
        view,
        chest: raise(position, ride ? seatedChest : body.chest),
        moving: controls.forward !== 0 || controls.right !== 0 || ride !== undefined,
      };
    if (life.alive) gunner.update(now, seconds, controls, footing || undefined);
    this.#fly(now);

    const { held } = gunner.inventory;
    const { sight } = gunner;
    const scoped = gunner.bearing(controls, now).stance === "scoped";
    const group = sight !== "blocked" ? others.get(sight)?.status.group : undefined;
    const side = group === undefined ? "" : life.isFriend(group) ? "friend" : "foe";
    this.#reticle.show({
      kind: !footing || !held ? "" : scoped ? "scope" : isMelee(held) ? "melee" : "gun",
      on: sight === "blocked" ? sight : side,
      spread: Math.tan(gunner.spread) / Math.tan((view?.fieldOfView ?? 1) / 2),
      reload: gunner.inventory.reloadProgress(now),
    });
    if (view && position) this.#reticle.turnArcs(position, view.forward);
  }

  /**
   * Returns what the shots of a player can meet, which is neither that player nor the vehicle that they sit in.
   * @param {number} shooter
   * @param {number} vehicle
   * @returns {Targets}
   */
  #targets(shooter, vehicle = 0) {
    const { stage, others, fleet, life, player } = this.#session;
    const position = shooter !== player && life.alive && !life.status.vehicle && stage.pose()?.position;
    const bodies = others.drawn.filter((other) => other.id !== shooter && !other.dead && !other.vehicle);
    return {
      space: stage.space,
      bodies: position ? [...bodies, { id: player, position, seen: 0 }] : bodies,
      vehicleOn: (origin, path) => fleet.trace(origin, path, vehicle),
    };
  }

  /** @param {Messages["Grant"]} grant */
  #grant(grant) {
    const { inventory } = this.gunner;
    const before = inventory.owned.length;
    inventory.apply(grant);
    if (grantKinds[grant.kind] === "weapon" && inventory.owned.length > before)
      this.#session.prompts.showWeapons(inventory);
  }

  /** @param {import("./gunner.js").Shot} shot */
  #fired({ shot, weapon, origin, way, impacts }) {
    const { stage, sound, player } = this.#session;
    const recoil = recoils.get(weapon.look) ?? plainRecoil;
    stage.kick(recoil, recoil * (Math.random() - 0.5) * 0.3);
    sound.shot(weapon.look);
    this.#draw({ player, shot, weapon, origin, way }, impacts);
  }

  /** @param {Messages["Gunfire"]["shots"][number]} tracer */
  #witness({ player, shot, weapon: id, origin, ends }) {
    const weapon = this.gunner.inventory.table.get(id);
    if (!weapon || ends.length === 0 || player === this.#session.player || !this.#session.isDrawing()) return;
    const targets = this.#targets(player);
    // Only the ends are known, so a short trace at each finds what is there.
    const impacts = ends.map((end) => {
      const way = normalize(subtract(end, origin));
      const back = Math.min(0.5, distance(origin, end));
      return { ...trace(targets, addScaled(end, way, -back), way, back + 0.3), end };
    });
    this.#session.sound.shot(weapon.look, origin);
    this.#draw({ player, shot, weapon, origin, way: normalize(subtract(ends[0], origin)) }, impacts);
  }

  /**
   * @param {import("./projectiles.js").Launch} launch
   * @param {Impact[]} impacts
   */
  #draw(launch, impacts) {
    const { stage, sound } = this.#session;
    const { player, weapon, origin } = launch;
    const muzzle = stage.actor(player)?.fire() ?? origin;
    stage.effects.shot(
      muzzle,
      weapon.speed > 0 && weapon.look !== "launcher" ? [] : impacts.map(({ end }) => end),
      weapon.look,
    );
    if (weapon.speed > 0) return this.#projectiles.launch(launch, performance.now());
    const struck = impacts.filter((impact) => impact.struck);
    for (const { end, normal, player: victim, vehicle } of struck) {
      stage.effects.impact(end, victim ? "player" : vehicle ? "vehicle" : "world", normal);
    }
    if (struck.length > 0) sound.play("impact", struck[0].end);
  }

  /** @param {number} now */
  #fly(now) {
    const { stage, others, life, player, send } = this.#session;
    const ended = this.#projectiles.advance(now, (flight, way, range) => {
      const { vehicle } = others.get(flight.player)?.status ?? life.status;
      return trace(this.#targets(flight.player, vehicle), flight.position, way, range);
    });
    for (const { shot, flown } of ended.filter((flight) => flight.player === player)) {
      send({ type: "Detonate", shot, flight: Math.min(0xffff, Math.floor(flown * 1000)) });
    }
    stage.effects.projectiles = this.#projectiles.flights.map((flight) => ({
      id: `${flight.player}.${flight.shot}`,
      position: flight.position,
      velocity: velocityOf(flight),
    }));
  }

  /** @param {Messages["Explosion"]} explosion */
  #explode({ position, radius, player, shot }) {
    const { stage, sound } = this.#session;
    this.#projectiles.end(player, shot);
    if (!this.#session.isDrawing()) return;
    stage.effects.explosion(position, radius);
    sound.play("explosion", position);
    if (stage.view) stage.shake(1 - distance(position, stage.view.eye) / (shakeReach * Math.max(1, radius)));
  }

  /** @param {Messages["Hit"]} hit */
  #hit(hit) {
    const { stage, sound, player } = this.#session;
    if (hit.player === player) return;
    this.#reticle.markHit(hit);
    sound.play(hit.fatal ? "kill" : "hit");
    stage.actor(hit.player)?.flinch();
  }

  /** @param {Messages["Hurt"]} hurt */
  #hurt({ health, armour, attacker }) {
    const { stage, sound, others, player } = this.#session;
    const shot = attacker !== 0 && attacker === this.#lastShot.shooter ? this.#lastShot.origin : undefined;
    this.#reticle.markHurt(health + armour, attacker, others.drawn.find(({ id }) => id === attacker)?.position ?? shot);
    sound.play("hurt");
    stage.actor(player)?.flinch();
    stage.shake(Math.min(0.5, (health + armour) / 100));
  }
}
