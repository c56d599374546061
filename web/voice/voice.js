// Voice chat, and all that the rest of the client imports from this folder. It decides when the player is on the air.

import { isBuiltIn } from "../client/bindings.js";
import { Earshot } from "./earshot.js";
import { lack } from "./format.js";
import { Hearing } from "./hearing.js";
import { Link } from "./link.js";
import { Marks } from "./marks.js";
import { Microphone } from "./microphone.js";
import { Panel } from "./panel.js";

/** @import { ActionInfo, Message, Messages } from "../client/codec.js" */

/** The silence of a VoiceState that staff have imposed. */
const BY_STAFF = 1;

/** @param {Messages["VoiceState"]} state */
function silenceOf({ silence, reason }) {
  if (silence === 0) return "";
  const who = silence === BY_STAFF ? "The server's staff have muted you" : "The game has muted you";
  return reason ? `${who}: ${reason}` : `${who}. You can still listen.`;
}

export class Voice {
  #sound;
  #bindings;
  #hint;
  #link;
  #hearing;
  #microphone;
  #panel;
  #marks = new Marks();
  /** Undefined on a server without voice, and once the session is over. @type {Messages["VoiceState"] | undefined} */
  #state;
  /** What the browser lacks, once that is known. @type {string | undefined} */
  #lack;
  /** Why the microphone last failed, until it next opens. */
  #trouble = "";
  /** The server's actions that are held, in the order of their presses. @type {Set<string>} */
  #held = new Set();

  /**
   * @param {object} parts
   * @param {import("../client/bindings.js").Bindings} parts.bindings
   * @param {import("../client/key-hint.js").KeyHint} parts.hint
   * @param {import("../client/world.js").Session} parts.session
   */
  constructor({ bindings, hint, session }) {
    const { sound, send } = session;
    const earshot = new Earshot(session);
    const change = () => this.#settle();
    this.#sound = sound;
    this.#bindings = bindings;
    this.#hint = hint;
    this.#hearing = new Hearing(sound, earshot, () => this.#show());
    this.#panel = new Panel(this.#hearing, earshot, change);
    this.#link = new Link({
      request: () => send({ type: "VoiceRequest" }),
      hear: (frame) => this.#hearing.hear(frame),
      change,
    });
    this.#microphone = new Microphone({
      frame: (opus) => this.#link.speak(opus, this.#key?.onChannel ?? false),
      level: (share) => this.#marks.showLevel(share),
      change,
      fail: (words) => {
        this.#trouble = words;
        this.#marks.tell(words);
        this.#settle();
      },
    });
    bindings.addEventListener("change", () => this.#show());
    lack().then((words) => {
      this.#lack = words;
      this.#settle();
    });
  }

  /** @param {Message} message */
  handle(message) {
    if (message.type === "VoiceTicket") this.#link.redeem(message);
    if (message.type !== "VoiceState") return;
    const before = this.#state ? silenceOf(this.#state) : "";
    this.#state = message;
    if (silenceOf(message) !== before && this.#wanted) this.#marks.tell(silenceOf(message) || "You may talk again.");
    this.#settle();
  }

  /**
   * @param {ActionInfo} action
   * @param {boolean} pressed
   */
  act(action, pressed) {
    // Only an action that the server declares can talk, so that it has a row of its own among the bindings.
    if (isBuiltIn(action)) return;
    if (pressed) this.#held.add(action.name);
    else this.#held.delete(action.name);
    if (!this.#state?.keys.some((key) => key.action === action.name)) return;
    if (pressed) this.#marks.tell(this.#obstacle);
    this.#settle();
  }

  /** @param {number} player */
  isSpeaking(player) {
    return this.#hearing.isSpeaking(player);
  }

  end() {
    this.#state = undefined;
    this.#settle();
  }

  get #wanted() {
    return this.#state !== undefined && this.#lack === "" && this.#panel.enabled;
  }

  /** Of the talk keys that are held, the one that was pressed last. */
  get #key() {
    return [...this.#held].flatMap((name) => this.#state?.keys.find(({ action }) => action === name) ?? []).at(-1);
  }

  /** Why the player cannot talk now, or "". The microphone is not among the reasons, since a press tries it again. */
  get #obstacle() {
    if (!this.#state) return "This server has no voice chat.";
    if (this.#lack) return this.#lack;
    if (!this.#panel.enabled) return "Voice chat is off. Turn it on in the menu, under Voice.";
    if (this.#state.silence !== 0) return silenceOf(this.#state);
    if (this.#link.state !== "open") return "Voice is not connected. It keeps trying.";
    return this.#key?.onChannel && this.#state.talk === 0 ? "You are on no channel." : "";
  }

  get #talking() {
    return this.#key !== undefined && this.#obstacle === "";
  }

  /** Brings every part into line with the state. A part that changes by it calls it again. */
  #settle() {
    const wanted = this.#wanted;
    this.#link.want(wanted);
    this.#sound.expectSpeech(wanted);
    this.#microphone.hold(this.#talking);
    if (!this.#talking || this.#microphone.state !== "open") this.#link.endBurst();
    if (this.#microphone.state === "open") this.#trouble = "";
    if (!wanted) {
      this.#microphone.close();
      this.#hearing.clear();
    }
    this.#show();
  }

  #show() {
    const state = this.#state;
    /** @param {number | undefined} channel */
    const labelOf = (channel) => (channel ? state?.channels.find(({ id }) => id === channel)?.label || "Channel" : "");
    const own = this.#talking ? this.#microphone.state : "closed";
    this.#marks.show(
      this.#hearing.speaking.map(({ name, channel }) => ({ name, channel: labelOf(channel) })),
      own === "closed" ? undefined : { live: own === "open", channel: labelOf(this.#key?.onChannel ? state?.talk : 0) },
    );
    const declared = this.#bindings.actions.filter((action) => !isBuiltIn(action));
    const keys = state?.keys.filter(({ action }) => declared.some(({ name }) => name === action)) ?? [];
    const usable = keys.filter(({ onChannel }) => this.#wanted && (!onChannel || state?.talk));
    this.#hint.setTalkKeys(keys, usable);
    this.#panel.show({
      offered: state !== undefined,
      problem: this.#panel.enabled ? this.#obstacle || this.#trouble : "",
      keys: usable.map(({ action, onChannel }) => ({
        key: this.#bindings.keyFor(action),
        audience: onChannel ? `on ${labelOf(state?.talk)}` : `to those within ${Math.round(state?.range ?? 0)} m`,
      })),
    });
  }
}
