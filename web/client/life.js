// The player's own life as the server tells it, and the answer to each shot that is said to have hit it.

import { History } from "./history.js";
import { plainStatus } from "./others.js";

/** @import { Messages } from "./codec.js" */

/** The kinds of harm, by number. */
export const harms = /** @type {const} */ (["script", "shot", "explosion", "fire", "fall", "collision", "abyss"]);

/** For this many milliseconds after a death, a key that was meant for the fight does not ask for a new life. */
const mourning = 1000;

export class Life {
  /** 0 while the player is not in the world. */
  id = 0;
  epoch = 0;
  frozen = false;
  flying = false;
  status = plainStatus;
  /** @type {{at: number, harm: number, killer: number, killerName: string, respawnAt?: number} | undefined} */
  death;
  history = new History();

  get alive() {
    return this.id !== 0 && !this.death;
  }

  /**
   * @param {Messages["Spawn" | "Teleport"]} placement
   * @param {number} now
   */
  place(placement, now) {
    if (placement.type === "Spawn") this.end();
    this.id = placement.life;
    this.epoch = placement.epoch;
    this.frozen = placement.type === "Teleport" && placement.frozen;
    this.flying = placement.type === "Teleport" && placement.flying;
    this.history.add(now >>> 0, placement.pose.position, true);
  }

  /** Takes the player out of the world. */
  end() {
    this.id = 0;
    this.frozen = this.flying = false;
    this.death = undefined;
    this.history.clear();
  }

  /** @param {number} now */
  mayAskToRespawn(now) {
    return this.death !== undefined && this.death.respawnAt === undefined && now - this.death.at >= mourning;
  }

  /** Reports whether the players of a group are on this one's side. @param {number} group */
  isFriend(group) {
    return group !== 0 && group === this.status.group;
  }

  /**
   * @param {Messages["Incoming"]} shot
   * @param {number} group the shooter's
   * @param {import("../physics/space.js").Space} space
   * @returns {Messages["Confirm"]}
   */
  confirm(shot, group, space) {
    const hits = shot.life === this.id && !this.isFriend(group) ? this.history.hits(shot, space) : 0;
    return { type: "Confirm", id: shot.id, life: shot.life, hits };
  }
}
