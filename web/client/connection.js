import { Bucket } from "../bridge/bucket.js";
import { Clock } from "./clock.js";
import { encodeMessage, isReliable, limits } from "./codec.js";
import { Lane } from "./lane.js";
import { Socket } from "./socket.js";
import { Timer } from "./timer.js";
import { WireError } from "./wire.js";

/** @import { Message, Messages } from "./codec.js" */
/** @import { Ending } from "./screens.js" */
/** @import { Identity, LaneShare } from "./socket.js" */
/** @typedef {Identity & {stepRate: number, capabilities: number}} Session */

/** Times are in milliseconds. */
const pingInterval = 2000;
const laneRetry = 50;
/** The silence after which a socket is given up: when another can take its place, and when that ends the visit. */
const shortPatience = 5000;
const longPatience = 16_000;
/** The least time from one try at resuming to the next doubles between these, less a random share of up to half. */
const firstPause = 250;
const longestPause = 2000;

/**
 * One session, over as many WebSockets as it takes. It answers pings and acknowledges the lane from the socket's own
 * events, which go on in a background tab, and holds reliable messages to a pace that the server allows.
 *
 * Its events are "drop" and "resume", and "packet" after each that the server sends in the session.
 */
export class Connection extends EventTarget {
  clock = new Clock();

  #url;
  #listener;
  #capabilities;
  #pin;
  #socket;
  #lane = new Lane();
  /** @type {"connecting" | "open" | "resuming" | "ended"} */
  #state = "connecting";
  /** @type {import("./socket.js").Dialling["earlier"]} */
  #session;
  #grace = 0;
  /** @type {Map<string, Uint8Array>} */
  #direct = new Map();
  // Below the server's 120 messages and 128 KiB a second and its bursts, with room for packets that the network bunches.
  #pace = new Bucket(90, 180);
  #ackDue = false;
  #retry = 0;
  #pinger;

  #deadline = new Timer();
  #redial = new Timer();
  #dialledAt = -Infinity;
  #pause = firstPause;
  #online = () => this.resuming && this.#dialAgain();

  /**
   * @param {URL} url
   * @param {{open(session: Session): void, message(message: Message): void, end(ending: Ending): void}} listener
   * @param {number} capabilities the bits to offer
   * @param {string} [pin] the key of a match's server
   */
  constructor(url, listener, capabilities = 0, pin = "") {
    super();
    this.#url = url;
    this.#listener = listener;
    this.#capabilities = capabilities;
    this.#pin = pin;
    this.#socket = this.#dial(longPatience);
    this.#pinger = setInterval(() => this.ping(), pingInterval);
    addEventListener("online", this.#online);
  }

  /** Whether the session has lost its socket and is trying for another. */
  get resuming() {
    return this.#state === "resuming";
  }

  /**
   * Sends a message. During a drop a reliable one waits, and a direct one, which would be stale, is dropped.
   * @param {Message} message
   */
  send(message) {
    if (this.#state === "ended") return;
    const bytes = encodeMessage(message, "client");
    if (!isReliable(message)) this.#direct.set(message.type, bytes);
    else if (!this.#lane.add(bytes)) this.close({ cause: this.resuming ? "lost" : "flooding", reason: "" });
    queueMicrotask(() => this.#flush());
  }

  /** Has the server answer, which also measures the clock. */
  ping() {
    if (this.#state === "open") this.send({ type: "Ping", time: performance.now() >>> 0 });
  }

  /**
   * Says goodbye to the server, and reports the ending to the listener.
   * @param {Ending} ending
   */
  close(ending) {
    if (this.#state === "ended") return;
    this.#flush();
    this.#socket.quit(this.#socket.isOpen ? this.#lane.send(() => false) : undefined);
    this.#end(ending);
  }

  /** @param {Ending} ending */
  #end(ending) {
    if (this.#state === "ended") return;
    this.#state = "ended";
    clearInterval(this.#pinger);
    clearTimeout(this.#retry);
    this.#deadline.stop();
    this.#redial.stop();
    removeEventListener("online", this.#online);
    this.#listener.end(ending);
  }

  /** @param {number} patience */
  #dial(patience) {
    return new Socket(
      this.#url,
      { capabilities: this.#capabilities, patience, pin: this.#pin, earlier: this.#session },
      {
        welcomed: (welcome, identity, token) => this.#open(welcome, identity, token),
        packet: (share, direct) => this.#receive(share, direct),
        broken: () => this.#recover(),
        ended: (ending) => this.#end(ending),
      },
    );
  }

  #dialAgain() {
    this.#redial.stop();
    this.#socket.close();
    this.#dialledAt = performance.now();
    this.#socket = this.#dial(shortPatience);
  }

  #recover() {
    if (this.#grace === 0) return this.#end({ cause: this.#session ? "lost" : "unreachable", reason: "" });
    const since = performance.now() - this.#dialledAt;
    // A socket that breaks as soon as it has resumed does not start the pauses afresh.
    if (this.#state === "open" && since > shortPatience) this.#pause = firstPause;
    this.#redial.set(Math.max(0, this.#pause * (1 - Math.random() / 2) - since), () => this.#dialAgain());
    this.#pause = Math.min(2 * this.#pause, longestPause);
    if (this.resuming) return;
    this.#state = "resuming";
    this.#deadline.set(this.#grace, () => this.close({ cause: "lost", reason: "" }));
    this.dispatchEvent(new Event("drop"));
  }

  /**
   * @param {Messages["Welcome"]} welcome
   * @param {Identity} identity
   * @param {Uint8Array<ArrayBuffer>} token
   */
  #open({ stepRate, capabilities, grace }, identity, token) {
    const resumed = this.resuming;
    this.#state = "open";
    this.#session = { ...identity, token };
    this.#grace = 1000 * grace;
    this.#socket.setPatience(grace > 0 ? shortPatience : longPatience);
    this.#deadline.stop();
    this.#direct.clear();
    this.#lane.rewind();
    if (resumed) this.dispatchEvent(new Event("resume"));
    else this.#listener.open({ ...identity, stepRate, capabilities });
    this.ping();
  }

  #flush() {
    if (!this.#socket.isOpen) return;
    let room = limits.client.message + 8; // the largest message with its length, which leaves room for direct ones
    const share = this.#lane.send((size) => {
      room -= size;
      return room >= 0 && this.#pace.take(1 + (size >> 10));
    });
    clearTimeout(this.#retry);
    if (this.#lane.waiting) this.#retry = setTimeout(() => this.#flush(), laneRetry);
    if (share.chunk.length === 0 && this.#direct.size === 0 && !this.#ackDue) return;
    this.#socket.send(share, this.#direct.values());
    this.#direct.clear();
    this.#ackDue = false;
  }

  /**
   * @param {LaneShare | undefined} share
   * @param {Message[]} direct
   */
  #receive(share, direct) {
    if (share?.chunk.length) this.#ackDue = true;
    for (const message of [...(share ? this.#lane.receive(share) : []), ...direct]) {
      if (this.#state !== "ended") this.#handle(message);
    }
    this.#flush();
    this.dispatchEvent(new Event("packet"));
  }

  /** @param {Message} message */
  #handle(message) {
    if (message.type === "Challenge") throw new WireError("Challenge is out of turn");
    if (message.type === "Ping") {
      this.send({ type: "Pong", echo: message.time, time: performance.now() >>> 0 });
    } else {
      if (message.type === "Pong") this.clock.measure(message, performance.now());
      this.#listener.message(message);
    }
  }
}
