// The regions that the player can play in: how far each is, and which the player wants.

import { recall, remember } from "../client/settings.js";

/** @import { Playlist, Region } from "./types.js" */

const samples = 3;
const probeTimeout = 3000;
/** What is reported for a region that could not be measured, unless the playlist asks for less. */
const assumedLatency = 100;
/**
 * The time zones that are near the default regions.
 * @type {Map<string, RegExp>}
 */
const zones = new Map([
  ["eu", /^(Europe|Africa)\//],
  ["na", /^(America|US|Canada)\//],
]);

/**
 * Returns the fastest of a few requests, since the first also pays for the connection. It is undefined if none is answered.
 * @param {string} url
 */
async function probe(url) {
  const signal = AbortSignal.timeout(probeTimeout);
  const times = [];
  try {
    while (times.length <= samples) {
      const start = performance.now();
      await fetch(url, { mode: "no-cors", cache: "no-store", credentials: "omit", signal });
      times.push(performance.now() - start);
    }
  } catch {
    // What has been measured so far still counts.
  }
  return times.length > 0 ? Math.max(1, Math.round(Math.min(...times))) : undefined;
}

export class Regions {
  /** @type {Map<string, number | undefined>} a region that has a probe and no entry is being measured */
  measured = new Map();
  /** The player's, as eu=on&na=off. */
  #choices = new URLSearchParams(recall("regions") ?? "");

  /**
   * Starts to measure.
   * @param {Region[]} all
   * @param {boolean} relays whether the player's game can use a relay, which a browser cannot
   * @param {() => void} changed
   */
  constructor(all, relays, changed) {
    this.all = all;
    this.usable = all.filter((region) => relays || !region.require_relay);
    this.ready = Promise.all(
      this.usable.map(async ({ id, probe_url }) => {
        if (!probe_url) return;
        this.measured.set(id, await probe(probe_url));
        changed();
      }),
    );
  }

  /** @param {Region} region */
  silent({ id }) {
    return this.measured.has(id) && this.measured.get(id) === undefined;
  }

  /**
   * Until the player says otherwise, every region is wanted but one that is silent while another is not.
   * @param {Region} region
   */
  wanted(region) {
    if (!this.usable.includes(region)) return false;
    if (this.#choices.has(region.id)) return this.#choices.get(region.id) === "on";
    return !this.silent(region) || this.usable.every((other) => this.silent(other));
  }

  /** @param {string} id */
  toggle(id) {
    const region = this.usable.find((region) => region.id === id);
    if (region) this.#choices.set(id, this.wanted(region) ? "off" : "on");
    remember("regions", String(this.#choices));
  }

  /**
   * Returns what a ticket reports. A region without a measurement passes as just fast enough,
   * and as faster if it is in the browser's time zone.
   * @param {Playlist} playlist
   */
  latencies(playlist) {
    const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
    const assumed = Math.min(assumedLatency, playlist.max_latency_ms || assumedLatency);
    const guess = (/** @type {string} */ id) => (zones.get(id)?.test(timeZone) ? Math.floor(assumed / 2) : assumed);
    const wanted = this.all.filter((region) => this.wanted(region));
    return Object.fromEntries(wanted.map(({ id }) => [id, this.measured.get(id) ?? guess(id)]));
  }
}
