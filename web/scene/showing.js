// Gathers all that a frame holds besides scenery and figures into models, sprites and lights.

import { add, distance } from "../physics/vector.js";
import { sees } from "./matrix.js";
import { Models } from "./models.js";
import { showProps } from "./props.js";
import { Sprites } from "./sprites.js";
import { Traffic } from "./vehicles.js";

/** @import { Vec3 } from "../physics/vector.js" */
/** @import { Actor } from "./actor.js" */
/** @import { Light } from "./lights.js" */
/** @import { Frame } from "./renderer.js" */

/** Farther than this a weapon is a pixel or two. */
const WEAPON_RANGE = 90;

export class Showing {
  /** @type {Light[]} */
  lights = [];
  #traffic = new Traffic();

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.models = new Models(gl);
    this.sprites = new Sprites(gl);
  }

  /**
   * @param {Frame} frame
   * @param {Actor[]} actors Those in sight.
   * @param {Vec3} origin
   */
  gather(frame, actors, origin) {
    this.lights = [];
    this.models.begin(origin);
    for (const actor of actors) {
      if (distance(actor.position, frame.view.eye) < WEAPON_RANGE) actor.showWeapon(this.models);
    }
    /** @type {(centre: Vec3, reach: number) => boolean} */
    const inSight = (centre, r) =>
      sees(frame.projection, { min: add(centre, [-r, -r, -r]), max: add(centre, [r, r, r]) });
    const vehicles = frame.vehicles?.filter(({ pose, model }) => inSight(pose.position, 3 + Math.max(...model.size)));
    const props = frame.props?.filter(({ position, radius, height }) => inSight(position, 6 + radius + height));
    this.#traffic.show(vehicles ?? [], frame, this);
    showProps(props ?? [], frame, this);
    frame.effects?.show(this);
    this.models.upload();
    this.sprites.upload(frame.view, origin);
  }
}
