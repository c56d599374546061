// The weapons of one life: what is held, what is loaded, and when the next shot may leave. Times are in milliseconds.

/** @import { Messages, WeaponInfo } from "./codec.js" */

/** The kinds of Grant. */
export const grantKinds = /** @type {const} */ (["health", "armour", "weapon", "disarm"]);

/** A shot that its frame delayed by no more than this does not delay the next, so every frame rate fires as fast. */
const beatSlack = 20;

export class Inventory {
  /** The number of the last grant applied. */
  grants = 0;
  /** @type {Map<number, WeaponInfo>} */
  table = new Map();
  /** `fired` counts from the last reload. @type {Map<number, {rounds: number, fired: number}>} */
  #holdings = new Map();
  #held = 0;
  #readyAt = -Infinity;
  /** @type {number | undefined} */
  #reloadingSince;

  /** @param {WeaponInfo[]} weapons */
  define(weapons) {
    this.table = new Map(weapons.map((weapon) => [weapon.id, weapon]));
    for (const id of this.#holdings.keys()) {
      if (!this.table.has(id)) this.#drop(id);
    }
  }

  /** Starts a life with nothing. */
  clear() {
    this.grants = 0;
    this.#holdings.clear();
    this.equip(0);
  }

  /** @param {Omit<Messages["Grant"], "type" | "life">} grant */
  apply({ number, kind, weapon, amount }) {
    this.grants = number;
    if (grantKinds[kind] === "disarm") this.#drop(weapon);
    if (grantKinds[kind] !== "weapon") return;
    const { rounds = 0, fired = 0 } = this.#holdings.get(weapon) ?? {};
    this.#holdings.set(weapon, { rounds: rounds + amount, fired });
  }

  /** The weapon in hand. */
  get held() {
    return this.table.get(this.#held);
  }

  /** The weapons that the player has, in the server's order. */
  get owned() {
    return [...this.table.values()].filter(({ id }) => this.#holdings.has(id));
  }

  /** What an Inventory message reports. */
  get counts() {
    return this.owned.map(({ id }) => ({ weapon: id, rounds: this.#holdings.get(id)?.rounds ?? 0 }));
  }

  /** How many shots the weapon in hand has before it must be reloaded. */
  get loaded() {
    const { held } = this;
    const holding = this.#holdings.get(this.#held);
    if (!held || !holding) return 0;
    return held.magazine === 0 ? Infinity : Math.min(held.magazine - holding.fired, holding.rounds);
  }

  /** @param {WeaponInfo} weapon */
  isSpent({ id, magazine }) {
    return magazine > 0 && !this.#holdings.get(id)?.rounds;
  }

  /**
   * Takes a weapon in hand, which abandons a reload. One that the player lacks leaves the hands empty.
   * @param {number} id
   */
  equip(id) {
    if (id === this.#held) return;
    this.#held = this.#holdings.has(id) ? id : 0;
    this.#reloadingSince = undefined;
  }

  /** Returns the first weapon after the one in hand that can still fire. */
  next() {
    const { owned } = this;
    const after = owned.findIndex(({ id }) => id === this.#held) + 1;
    return [...owned.slice(after), ...owned.slice(0, after)].find((weapon) => !this.isSpent(weapon));
  }

  /**
   * Reports whether the last shot's interval is over, and no reload is under way.
   * @param {number} now
   */
  isReady(now) {
    return now >= this.#readyAt && this.#reloadingSince === undefined;
  }

  /**
   * Spends a round if the weapon in hand can fire, and reports whether it could.
   * @param {number} now
   */
  fire(now) {
    const { held } = this;
    const holding = this.#holdings.get(this.#held);
    if (!held || !holding || !this.isReady(now) || this.loaded <= 0) return false;
    this.#readyAt = (now - this.#readyAt <= beatSlack ? this.#readyAt : now) + held.interval;
    if (held.magazine > 0) {
      holding.rounds--;
      holding.fired++;
    }
    return true;
  }

  /**
   * Starts a reload if it would load anything, and reports whether it did.
   * @param {number} now
   */
  startReload(now) {
    const most = Math.min(this.held?.magazine ?? 0, this.#holdings.get(this.#held)?.rounds ?? 0);
    if (this.#reloadingSince !== undefined || this.loaded >= most) return false;
    this.#reloadingSince = now;
    return true;
  }

  /**
   * Returns how much of a reload is done, from 0 to 1, if one is under way.
   * @param {number} now
   */
  reloadProgress(now) {
    if (this.#reloadingSince === undefined) return undefined;
    return Math.min(1, (now - this.#reloadingSince) / Math.max(1, this.held?.reload ?? 0));
  }

  /**
   * Ends a reload whose time is up, and reports whether it did.
   * @param {number} now
   */
  finishReload(now) {
    const holding = this.#holdings.get(this.#held);
    if (!holding || this.reloadProgress(now) !== 1) return false;
    holding.fired = 0;
    this.#reloadingSince = undefined;
    return true;
  }

  /** @param {number} id */
  #drop(id) {
    this.#holdings.delete(id);
    if (id === this.#held) this.equip(0);
  }
}
