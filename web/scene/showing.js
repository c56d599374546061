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

/** With fewer pixels than this to a metre, a weapon in somebody's hands would not show. */
const WEAPON_PIXELS = 6;

export class Showing {
  /** @type {Light[]} */
  lights = [];
  #traffic = new Traffic();
  #gl;
  /** @type {Vec3} */
  #eye = [0, 0, 0];
  /** Pixels to a metre, one metre from the eye. */
  #sharpness = 1;

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.#gl = gl;
    this.models = new Models(gl);
    this.sprites = new Sprites(gl);
  }

  /**
   * How many pixels a metre covers at a place.
   * @param {Vec3} position
   */
  pixelsAt(position) {
    return this.#sharpness / distance(position, this.#eye);
  }

  /**
   * @param {Frame} frame
   * @param {Actor[]} actors Those in sight.
   * @param {Vec3} origin
   */
  gather(frame, actors, origin) {
    this.#eye = frame.view.eye;
    this.#sharpness = this.#gl.drawingBufferHeight / (2 * Math.tan(frame.view.fieldOfView / 2));
    this.lights = [];
    this.models.begin(origin);
    for (const actor of actors) {
      if (this.pixelsAt(actor.position) > WEAPON_PIXELS) actor.showWeapon(this.models);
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
