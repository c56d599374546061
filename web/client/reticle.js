// What a fight draws over the world: the crosshair and the scope, the marks of hits, and where damage comes from.

import { byID, element } from "./dom.js";

/** @import { Vec3 } from "../physics/vector.js" */

/** Pixels between the middle and the crosshair's ticks, for a weapon with no spread. */
const leastGap = 4;
/** How long the direction of damage shows, in milliseconds. */
const arcTime = 1600;
const maxArcs = 6;

/**
 * Sets a data attribute, or removes it for "", and does not touch the page when it is so already.
 * @param {HTMLElement} target
 * @param {string} name
 * @param {string} value
 */
function mark(target, name, value) {
  if ((target.dataset[name] ?? "") === value) return;
  if (value) target.dataset[name] = value;
  else delete target.dataset[name];
}

export class Reticle {
  #crosshair = byID("crosshair");
  /** By attacker. @type {Map<number, {arc: HTMLElement, from: Vec3}>} */
  #arcs = new Map();

  /**
   * @param {object} state
   * @param {"" | "gun" | "melee" | "scope"} state.kind "" hides the crosshair
   * @param {"" | "foe" | "friend" | "blocked"} state.on
   * @param {number} state.spread as a share of half the screen's height
   * @param {number | undefined} state.reload how much of one is done
   */
  show({ kind, on, spread, reload }) {
    const crosshair = this.#crosshair;
    mark(crosshair, "kind", kind);
    mark(crosshair, "on", on);
    mark(crosshair, "reloading", reload === undefined ? "" : "true");
    crosshair.style.setProperty("--gap", `${Math.round(leastGap + (spread * innerHeight) / 2)}px`);
    crosshair.style.setProperty("--reload", (reload ?? 0).toFixed(2));
  }

  /** @param {{head: boolean, fatal: boolean, vehicle: number}} hit */
  markHit({ head, fatal, vehicle }) {
    const marker = byID("hit-marker");
    marker.dataset.hit = fatal ? "kill" : head ? "head" : vehicle ? "vehicle" : "body";
    const frames = { opacity: [1, 1, 0], scale: [fatal || head ? 1.7 : 1.3, 1, 1] };
    marker.animate(frames, { duration: fatal ? 800 : 320, easing: "ease-out" });
  }

  /**
   * @param {number} amount of health and armour
   * @param {number} attacker
   * @param {Vec3} [from] where they are
   */
  markHurt(amount, attacker, from) {
    byID("hurt").animate({ opacity: [Math.min(1, 0.4 + amount / 60), 0] }, { duration: 700, easing: "ease-in" });
    if (!from) return;
    this.#arcs.get(attacker)?.arc.remove();
    this.#arcs.delete(attacker);
    if (this.#arcs.size >= maxArcs) return;
    const arc = element("i", "damage-arc");
    byID("damage").append(arc);
    this.#arcs.set(attacker, { arc, from });
    arc.animate({ opacity: [1, 1, 0] }, arcTime).onfinish = () => {
      arc.remove();
      if (this.#arcs.get(attacker)?.arc === arc) this.#arcs.delete(attacker);
    };
  }

  /**
   * Keeps each direction of damage pointing at its source, with straight ahead at the top.
   * @param {Vec3} position the player's
   * @param {Vec3} forward the camera's
   */
  turnArcs(position, forward) {
    for (const { arc, from } of this.#arcs.values()) {
      const bearing = Math.atan2(from[0] - position[0], from[1] - position[1]) - Math.atan2(forward[0], forward[1]);
      arc.style.rotate = `${bearing.toFixed(3)}rad`;
    }
  }
}
