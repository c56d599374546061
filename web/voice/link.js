// The voice connection: a WebSocket of its own, opened with a ticket from the game session, and again after each drop.

import { WireError } from "../client/wire.js";
import { decodeVoice, encodeVoice, MAX_OPUS } from "./packets.js";

/** @import { Messages } from "../client/codec.js" */
/** @import { Packet, Packets } from "./packets.js" */

/** In milliseconds. The wait before a new try doubles from the first to the longest, and up to half is added at random. */
const FIRST_WAIT = 1000;
const LONGEST_WAIT = 16_000;
const MOST_SILENCE = 10_000;
/** With this many bytes unsent, about a second of speech, a frame would come too late to matter and is dropped. */
const MOST_UNSENT = 4096;

/**
 * @typedef {object} LinkListener
 * @property {() => void} request asks the game session for a ticket
 * @property {(frame: Packets["VoiceHeard"]) => void} hear
 * @property {() => void} change `state` has changed
 */

export class Link {
  /** @type {"off" | "connecting" | "open"} */
  state = "off";
  #listener;
  /** @type {WebSocket | undefined} */
  #socket;
  /** Runs out when the socket has been silent for too long or, with no socket, when the next try is due. */
  #timer = 0;
  #wait = FIRST_WAIT;
  #sequence = 0;
  /** The flag of the burst that has not yet been ended, if there is one. @type {boolean | undefined} */
  #onChannel;

  /** @param {LinkListener} listener */
  constructor(listener) {
    this.#listener = listener;
  }

  /** @param {boolean} wanted */
  want(wanted) {
    if (wanted === (this.state !== "off")) return;
    this.#hangUp();
    this.#wait = FIRST_WAIT;
    this.#become(wanted ? "connecting" : "off");
    if (wanted) this.#listener.request();
  }

  /** @param {Messages["VoiceTicket"]} grant */
  redeem({ ticket, path }) {
    if (this.state !== "connecting") return;
    this.#hangUp();
    const url = new URL(location.origin.replace(/^http/, "ws"));
    url.pathname = path;
    const socket = new WebSocket(url);
    this.#socket = socket;
    socket.binaryType = "arraybuffer";
    socket.onopen = () => this.#send({ type: "VoiceOpen", ticket });
    socket.onmessage = ({ data }) => this.#receive(data);
    socket.onclose = () => this.#lose();
    this.#expectNews();
  }

  /**
   * @param {Uint8Array} opus
   * @param {boolean} onChannel
   */
  speak(opus, onChannel) {
    if (this.state !== "open") return;
    if (onChannel !== this.#onChannel) this.endBurst();
    this.#onChannel = onChannel;
    const sequence = this.#count();
    const fits = opus.length > 0 && opus.length <= MAX_OPUS && (this.#socket?.bufferedAmount ?? 0) < MOST_UNSENT;
    if (fits) this.#send({ type: "VoiceSpoken", sequence, last: false, onChannel, opus });
  }

  endBurst() {
    const onChannel = this.#onChannel;
    if (onChannel === undefined) return;
    this.#onChannel = undefined;
    this.#send({ type: "VoiceSpoken", sequence: this.#count(), last: true, onChannel, opus: new Uint8Array() });
  }

  #count() {
    this.#sequence = (this.#sequence + 1) & 0xffff;
    return this.#sequence;
  }

  /** @param {Packet} packet */
  #send(packet) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(encodeVoice(packet, "client"));
  }

  /** @param {unknown} data */
  #receive(data) {
    let packet;
    try {
      if (!(data instanceof ArrayBuffer)) throw new WireError("a packet is not binary");
      packet = decodeVoice(new Uint8Array(data), "server");
    } catch (error) {
      console.warn("The server's voice data is faulty.", error);
      return this.#lose();
    }
    this.#expectNews();
    switch (packet.type) {
      case "VoiceReady":
        return this.#become("open");
      case "VoiceAlive":
        // Only a connection that has lasted counts as a success, or one that fails at once would never back off.
        this.#wait = FIRST_WAIT;
        return this.#send(packet);
      case "VoiceClosed":
        return this.#lose();
      case "VoiceHeard":
        return this.#listener.hear(packet);
    }
  }

  #expectNews() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#lose(), MOST_SILENCE);
  }

  #lose() {
    this.#hangUp();
    this.#timer = setTimeout(() => this.#listener.request(), this.#wait * (1 + Math.random() / 2));
    this.#wait = Math.min(2 * this.#wait, LONGEST_WAIT);
    this.#become("connecting");
  }

  #hangUp() {
    clearTimeout(this.#timer);
    if (this.#socket) Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null }).close();
    this.#socket = undefined;
    this.#onChannel = undefined;
  }

  /** @param {Link["state"]} state */
  #become(state) {
    if (state === this.state) return;
    this.state = state;
    this.#listener.change();
  }
}
