// The solid part of a map, and the questions that can be asked of it.

import { Grid } from "./grid.js";
import { enclose } from "./placement.js";
import { SKIN, Solid } from "./solid.js";
import { add, addScaled, length } from "./vector.js";

/** @import { Bounds, Placement } from "./placement.js" */
/** @import { Hit, Probe } from "./solid.js" */
/** @import { Vec3 } from "./vector.js" */

/** What a body can be swept through. @typedef {Pick<Space, "sweep">} Surroundings */

/** Sweeping this casts a ray. @type {Probe} */
export const POINT = { radius: 0, halfHeight: 0 };

/** A long path is searched in stretches of this many metres, so that its cost grows with length and not area. */
const STRETCH = 16;
const MAX_PUSHES = 6;

export class Space {
  /** @type {Grid<Solid>} */
  #grid = new Grid();

  /** @param {Placement[]} placements Those that are not solid are left out. */
  constructor(placements) {
    const solid = placements.filter(({ object }) => object.solid);
    for (const placement of solid) this.#grid.add(new Solid(placement), placement);
    this.bounds = enclose(solid);
  }

  /**
   * Finds the first thing that a probe touches along a path, however long the path and however thin the thing.
   * @param {Probe} probe
   * @param {Vec3} from
   * @param {Vec3} path
   * @param {(placement: Placement) => boolean} [counts] Limits the search to some objects.
   * @returns {Hit | null}
   */
  sweep(probe, from, path, counts) {
    const stretches = Math.ceil(length(path) / STRETCH);
    /** @type {Hit | null} */
    let first = null;
    for (let i = 0; i < stretches && (!first || first.fraction > i / stretches); i++) {
      const bounds = around(probe, addScaled(from, path, i / stretches), addScaled(from, path, (i + 1) / stretches));
      for (const solid of this.#grid.within(bounds)) {
        const hit = !counts || counts(solid.placement) ? solid.sweep(probe, from, path) : null;
        if (hit && (!first || hit.fraction < first.fraction)) first = hit;
      }
    }
    return first;
  }

  /**
   * Returns this space with solids that are not part of the map.
   * @param {Solid[]} others
   * @returns {Surroundings}
   */
  with(others) {
    if (others.length === 0) return this;
    return {
      sweep: (probe, from, path) => {
        let first = this.sweep(probe, from, path);
        for (const solid of others) {
          const hit = solid.sweep(probe, from, path);
          if (hit && (!first || hit.fraction < first.fraction)) first = hit;
        }
        return first;
      },
    };
  }

  /**
   * Returns the solids whose bounds overlap the given ones.
   * @param {Bounds} bounds
   */
  near(bounds) {
    return this.#grid.within(bounds);
  }

  /**
   * Returns the given place if the probe fits there, or else a free one beside or above it.
   * @param {Probe} probe
   * @param {Vec3} at
   * @returns {Vec3}
   */
  makeRoom(probe, at) {
    let place = at;
    for (let pushes = 0; ; pushes++) {
      const solid = this.#grid.within(around(probe, place, place)).find((near) => near.wayOut(probe, place));
      const push = solid?.wayOut(probe, place);
      if (!solid || !push) return place;
      // A probe that is pushed back and forth climbs instead. Each climb clears one solid for good, so this ends.
      const top = solid.placement.max[2] + probe.halfHeight + SKIN;
      place = pushes < MAX_PUSHES ? add(place, push) : [at[0], at[1], top];
    }
  }
}

/** @type {(probe: Probe, a: Vec3, b: Vec3) => Bounds} */
function around(probe, a, b) {
  const side = probe.radius + 2 * SKIN;
  const rise = probe.halfHeight + 2 * SKIN;
  return {
    min: [Math.min(a[0], b[0]) - side, Math.min(a[1], b[1]) - side, Math.min(a[2], b[2]) - rise],
    max: [Math.max(a[0], b[0]) + side, Math.max(a[1], b[1]) + side, Math.max(a[2], b[2]) + rise],
  };
}
