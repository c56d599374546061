// Missions as the player sees and hears them. All of it follows from the server's messages, and nothing is sent.

import { distance, raise } from "../physics/vector.js";
import { Catalog } from "./catalog.js";
import { flash, showMission, showPointer } from "./mission-hud.js";
import { ringMarkers, targetMarkers } from "./mission-props.js";
import { MissionState } from "./mission-state.js";

/** @import { Message } from "./codec.js" */

/** Metres above its foot at which the pointer rests on a target. */
const pointerHeight = 3;

export class Missions {
  /** The rings, or in a mission its targets, the next first. @type {import("./mission-props.js").Marker[]} */
  markers = [];
  /** Whether the player is in a mission that has left its lobby. */
  playing = false;
  #session;
  #state;
  #catalog = new Catalog();
  #call = "";

  /**
   * @param {import("./world.js").Session} session
   * @param {import("./clock.js").Clock} clock
   */
  constructor(session, clock) {
    this.#session = session;
    this.#state = new MissionState(clock);
  }

  /** @param {Message} message */
  handle(message) {
    const { player, sound, isDrawing } = this.#session;
    if (message.type === "Games") this.#catalog.update(message);
    const cue = this.#state.handle(message, player, performance.now());
    if (!cue || !isDrawing()) return;
    flash(cue);
    sound.play(cue.kind);
  }

  /** Comes before the stage's frame, which draws the markers. */
  advance() {
    const { stage, sound } = this.#session;
    const { offers } = this.#catalog;
    const moment = this.#state.at(performance.now());
    this.playing = moment !== undefined;
    this.markers = moment
      ? targetMarkers(moment, stage.space)
      : ringMarkers(offers, this.#state, stage.space, stage.view?.eye ?? [0, 0, 0]);
    showMission(moment, moment && offers.find(({ id }) => id === moment.game));
    const call = moment?.call ?? "";
    if (call !== this.#call && call && call !== "ready") sound.play(call === "GO" ? "go" : "count");
    this.#call = call;
  }

  /** Comes after the stage's frame, whose camera it needs. */
  point() {
    const { stage, life } = this.#session;
    // The count has the middle of the screen, and nobody needs showing to where they stand.
    const position = stage.pose()?.position;
    const [first] = this.playing && life.alive && !this.#call ? this.markers : [];
    const next = first && position && distance(position, first.position) > first.radius ? first : undefined;
    const goal = next && { spot: raise(next.position, pointerHeight), color: next.css };
    showPointer(goal, stage.screen, position);
  }
}
