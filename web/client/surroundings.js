// What is around the player and asks nothing of them: props, the sky, and the sounds that go on.

import { POINT } from "../physics/space.js";
import { blocksView } from "../scene/camera.js";
import { PROP } from "../scene/flags.js";

/** @import { Message, Messages } from "./codec.js" */

/** A roof this many metres overhead, or nearer, muffles the rain. */
const roofReach = 12;

export class Surroundings {
  #session;
  /** @type {Map<number, Messages["Prop"]>} */
  #props = new Map();

  /** @param {import("./world.js").Session} session */
  constructor(session) {
    this.#session = session;
  }

  get props() {
    return [...this.#props.values()];
  }

  /** @param {Message} message */
  handle(message) {
    const { stage, sound, life } = this.#session;
    switch (message.type) {
      case "Sky":
        return stage.sky.set(message);
      case "Prop":
        return this.#props.set(message.id, message);
      case "Gone":
        return this.#remove(message);
      case "Spawn":
        return sound.play("spawn");
      case "Died":
        return message.life === life.id && sound.play("death");
    }
  }

  /** @param {boolean} seated */
  frame(seated) {
    const { stage, sound, others, fleet, life, player } = this.#session;
    const { view } = stage;
    if (!view) return;
    const pose = life.alive && !seated && stage.pose();
    const wrecks = fleet.vehicles.filter(({ health }) => health === 0);
    sound.listen(view.eye, view.forward);
    sound.footsteps(pose ? [...others.drawn, { id: player, ...pose }] : others.drawn);
    sound.engines(
      fleet.vehicles
        .filter(({ driven, health }) => driven && health > 0)
        .map(({ id, model: { look }, pose: { position }, speed, revs, load, skid, horn }) => {
          return { id, look, position, speed, revs, throttle: load, skid, horn };
        }),
    );
    sound.fires([
      ...this.props.filter(({ kind }) => kind === PROP.fire),
      ...wrecks.map(({ id, pose: { position } }) => ({ id, position })),
    ]);
    sound.ambience(stage.sky, seated || stage.space.sweep(POINT, view.eye, [0, 0, roofReach], blocksView) !== null);
  }

  /** @param {Messages["Gone"]} gone */
  #remove({ id, taken }) {
    const { stage, sound, isDrawing } = this.#session;
    const prop = this.#props.get(id);
    this.#props.delete(id);
    if (!prop || !taken || !isDrawing()) return;
    stage.effects.sparkle(prop.position, prop.color);
    sound.play("pickup", prop.position);
  }
}
