// What voice needs to know of the world: who is in view, and where.

import { addScaled, subtract } from "../physics/vector.js";

export class Earshot {
  #session;

  /** @param {import("../client/world.js").Session} session */
  constructor(session) {
    this.#session = session;
  }

  /** Where this player stands. */
  get here() {
    return this.#session.stage.pose()?.position;
  }

  get names() {
    return this.#players.map(({ name }) => name);
  }

  /**
   * Returns nothing for a player who is out of view.
   * @param {number} player
   */
  find(player) {
    const { life, isDrawing } = this.#session;
    const [players, here, riding] = [this.#players, this.here, life.status.vehicle];
    const found = players.find(({ id }) => id === player);
    // A hidden tab leaves a passenger's body and camera behind, so voices are moved back by as much.
    const driver = riding && !isDrawing() && players.find(({ vehicle, seat }) => vehicle === riding && seat === 0);
    if (!found || !driver || !here) return found;
    return { ...found, position: addScaled(here, subtract(found.position, driver.position), 1) };
  }

  /** A hidden tab draws nobody, and still hears them move. */
  get #players() {
    const { others, isDrawing } = this.#session;
    return isDrawing() ? others.drawn : others.at(performance.now());
  }
}
