// Turns the trigger and the weapon keys into shots, reloads and changes of weapon, and tells the server of each.

import { clamp, distance, ease } from "../physics/vector.js";
import { Inventory } from "./inventory.js";
import { aim, stray, swing, trace } from "./trace.js";

/** @import { Vec3 } from "../physics/vector.js" */
/** @import { Stance } from "../scene/camera.js" */
/** @import { Message, WeaponInfo } from "./codec.js" */
/** @import { Impact, Targets } from "./trace.js" */

/**
 * Where a player who is able to shoot stands, and what they see.
 * @typedef {object} Footing
 * @property {Targets} targets
 * @property {{eye: Vec3, forward: Vec3}} view
 * @property {Vec3} chest
 * @property {boolean} moving
 */

/** @typedef {{shot: number, weapon: WeaponInfo, origin: Vec3, way: Vec3, impacts: Impact[]}} Shot */

/**
 * @typedef {object} GunnerListener
 * @property {(message: Message) => void} send
 * @property {(shot: Shot) => void} fired
 * @property {(event: "equip" | "reload" | "loaded" | "dry") => void} handled
 */

/** Times are in milliseconds. A pull of the trigger that comes this much too early still fires, when it can. */
const patience = 180;
/** How long after a shot the body goes on facing the aim. */
const wariness = 900;
/** A weapon with no more range than this, in metres, is swung. */
const armsLength = 4;

/** @param {WeaponInfo} weapon */
export const isMelee = (weapon) => weapon.speed === 0 && weapon.range <= armsLength;

export class Gunner {
  inventory = new Inventory();
  /** The most by which a shot would stray now, in radians. */
  spread = 0;
  /** What a shot would meet now: a player's id, or "blocked" when the camera sees past what stops the weapon. @type {number | "blocked"} */
  sight = 0;

  #life;
  #listener;
  #random;
  #shots = 0;
  #firedAt = -Infinity;
  #pulledAt = -Infinity;
  /** From 0 to 1: how much the last shots have unsettled the aim. */
  #bloom = 0;

  /**
   * @param {{id: number, epoch: number}} life
   * @param {GunnerListener} listener
   * @param {() => number} random
   */
  constructor(life, listener, random = Math.random) {
    this.#life = life;
    this.#listener = listener;
    this.#random = random;
  }

  /**
   * Takes a weapon in hand, or none for 0, and says so.
   * @param {number} weapon
   */
  equip(weapon) {
    this.inventory.equip(weapon);
    this.#pulledAt = -Infinity;
    this.#listener.send({ type: "Equip", life: this.#life.id, weapon: this.inventory.held?.id ?? 0 });
    this.#listener.handled("equip");
  }

  /**
   * Returns how the player holds themselves.
   * @param {{aim: boolean, fire: boolean}} controls
   * @param {number} now
   * @returns {{stance: Stance, facesAim: boolean}}
   */
  bearing(controls, now) {
    const { held } = this.inventory;
    if (!held) return { stance: "free", facesAim: false };
    const facesAim = controls.aim || controls.fire || now - this.#firedAt < wariness;
    if (!controls.aim || isMelee(held)) return { stance: "armed", facesAim };
    const scoped = held.look === "sniper" && this.inventory.reloadProgress(now) === undefined;
    return { stance: scoped ? "scoped" : "aiming", facesAim };
  }

  /**
   * Runs one frame of a living player.
   * @param {number} now
   * @param {number} seconds since the last
   * @param {{fire: boolean, aim: boolean, pressed: Set<string>}} controls
   * @param {Footing | undefined} footing none while the player may not shoot
   */
  update(now, seconds, controls, footing) {
    const { inventory } = this;
    this.#choose(controls.pressed);
    const { held } = inventory;
    if (!held) return;
    this.#reload(held, controls.pressed.has("reload"), now);
    this.#bloom = ease(this.#bloom, 0, 4, seconds);
    if (!footing) return;

    // The table's spread is the worst case. A shotgun's is its pattern, which a steady hand tightens only a little.
    const unrest = (controls.aim ? 0.15 : 0.45) + (footing.moving ? 0.2 : 0) + 0.55 * this.#bloom;
    this.spread = held.spread * (held.pellets > 1 ? (controls.aim ? 0.8 : 1) : clamp(unrest, 0, 1));
    const way = this.#takeAim(held, footing);

    const pulled = controls.pressed.has("fire") || controls.pressed.has("fire_too");
    if (pulled) this.#pulledAt = now;
    if (!(held.automatic && controls.fire) && now - this.#pulledAt > patience) return;
    if (inventory.fire(now)) this.#shoot(held, footing, way, now);
    else if (pulled && inventory.isSpent(held)) this.#runDry();
  }

  /** @param {Set<string>} pressed */
  #choose(pressed) {
    const { inventory } = this;
    const before = inventory.held?.id ?? 0;
    const numbered = inventory.owned.find((_, i) => pressed.has(`weapon_${i + 1}`));
    const chosen = numbered ?? (pressed.has("next_weapon") ? inventory.next() : undefined);
    const wanted = chosen?.id ?? (pressed.has("holster") ? 0 : before);
    if (wanted !== before) this.equip(wanted);
  }

  /**
   * @param {WeaponInfo} held
   * @param {boolean} asked
   * @param {number} now
   */
  #reload(held, asked, now) {
    const { inventory } = this;
    const life = this.#life.id;
    if (inventory.finishReload(now)) {
      this.#listener.send({ type: "Reload", life, weapon: held.id });
      this.#listener.send({ type: "Inventory", life, grants: inventory.grants, weapons: inventory.counts });
      this.#listener.handled("loaded");
    } else if ((asked || inventory.loaded === 0) && inventory.startReload(now)) {
      this.#listener.handled("reload");
    }
  }

  /**
   * @param {WeaponInfo} held
   * @param {Footing} footing
   */
  #takeAim(held, { targets, view, chest }) {
    const aimed = aim(targets, view, chest, held.range);
    const way = isMelee(held) ? swing(targets.bodies, chest, aimed.way, held.range) : aimed.way;
    const { end, player, struck } = trace(targets, chest, way, held.range);
    const short = struck && distance(chest, end) < distance(chest, aimed.point) - 1;
    this.sight = player || (short ? "blocked" : 0);
    return way;
  }

  /**
   * @param {WeaponInfo} weapon
   * @param {Footing} footing
   * @param {Vec3} aimed
   * @param {number} now
   */
  #shoot(weapon, { targets, chest: origin }, aimed, now) {
    const ways = Array.from({ length: weapon.speed > 0 ? 1 : weapon.pellets }, () =>
      stray(aimed, this.spread, this.#random),
    );
    // A projectile's one impact only gives its direction.
    const impacts = ways.map((way) => trace(weapon.speed > 0 ? null : targets, origin, way, weapon.range));
    const shot = ++this.#shots;
    const { id: life, epoch } = this.#life;
    const { grants } = this.inventory;
    this.#listener.send({ type: "Shoot", life, epoch, grants, shot, weapon: weapon.id, origin, impacts });
    this.#firedAt = now;
    this.#pulledAt = -Infinity;
    this.#bloom = Math.min(1, this.#bloom + 0.35);
    this.#listener.fired({ shot, weapon, origin, way: ways[0], impacts });
  }

  #runDry() {
    this.#listener.handled("dry");
    const next = this.inventory.next();
    if (next) this.equip(next.id);
  }
}
