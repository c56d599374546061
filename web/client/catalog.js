// The missions that the server offers. They are a document of their own, fetched only when its hash changes.

import { fetchMap } from "./map.js";

/** @import { Vec3 } from "../physics/vector.js" */
/** @import { Messages } from "./codec.js" */

/** @typedef {{center: Vec3, radius: number, halfZ: number}} Cylinder */
/** @typedef {{id: string, type: string, name: string, ring: Cylinder}} Offer */
/** @typedef {{id: string, type: string, name?: string, mission_marker: Omit<Cylinder, "halfZ"> & {half_z: number}}} Definition */

/** Milliseconds before a fetch that failed is tried again. */
const retryDelay = 5000;

export class Catalog {
  /** @type {Offer[]} */
  offers = [];
  #fetch;
  #hash = "";
  /** @type {string[]} */
  #types = [];
  /** @type {Definition[]} */
  #definitions = [];

  /** @param {(hash: string) => Promise<{definitions?: Definition[]}>} [fetch] */
  constructor(fetch = fetchMap) {
    this.#fetch = fetch;
  }

  /** @param {Pick<Messages["Games"], "hash" | "types">} games */
  async update({ hash, types }) {
    this.#types = types;
    if (hash !== this.#hash) {
      this.#hash = hash;
      await this.#load(hash);
    } else this.#list();
  }

  /** @param {string} hash */
  async #load(hash) {
    if (hash !== this.#hash) return;
    try {
      const { definitions = [] } = hash ? await this.#fetch(hash) : {};
      if (hash !== this.#hash) return;
      this.#definitions = definitions;
      this.#list();
    } catch (error) {
      console.warn("The missions could not be fetched.", error);
      setTimeout(() => this.#load(hash), retryDelay);
    }
  }

  #list() {
    this.offers = this.#definitions
      .filter(({ type }) => this.#types.includes(type))
      .map(({ id, type, name, mission_marker: { center, radius, half_z: halfZ } }) => {
        return { id, type, name: name || type[0].toUpperCase() + type.slice(1), ring: { center, radius, halfZ } };
      });
  }
}
