import { Bucket } from "../bridge/bucket.js";
import { Clock } from "./clock.js";
import { causes, decodePacket, encodeMessage, encodePacket, isReliable, limits, RevisionError } from "./codec.js";
import { base64url, deviceFor, verify } from "./device.js";
import { Lane } from "./lane.js";
import { concat, WireError } from "./wire.js";

/** @import { Message, Messages } from "./codec.js" */
/** @import { Ending } from "./screens.js" */
/** @typedef {{serverKey: string, device: import("./device.js").Device, stepRate: number}} Session */

const pingInterval = 2000;
/** The connection is lost after this many pings in a row with no packet between them. */
const maxSilentPings = 8;
/** Reliable messages that may wait for their turn. One more ends the connection. */
const maxBacklog = 512;
const backlogRetry = 50;

const utf8 = new TextEncoder();

/**
 * One session over a WebSocket. It answers pings and acknowledges the lane from the socket's own events, which go
 * on in a background tab, and holds reliable messages to a pace that the server allows.
 */
export class Connection {
  clock = new Clock();

  #socket;
  #listener;
  #hello;
  #lane = new Lane();
  /** @type {"challenge" | "proving" | "welcome" | "open" | "ended"} */
  #state = "challenge";
  /** @type {Omit<Session, "stepRate"> | undefined} */
  #identity;
  #token = new Uint8Array(16);
  #sequenceOut = 0;
  #sequenceIn = 0;
  /** @type {Map<string, Uint8Array>} */
  #direct = new Map();
  /** @type {Uint8Array[]} */
  #backlog = [];
  // Below the server's 120 a second and burst of 360, with room for packets that the network bunches.
  #pace = new Bucket(90, 180);
  #ackDue = false;
  #retry = 0;
  #silentPings = 0;
  #pinger;

  /**
   * @param {URL} url
   * @param {{open(session: Session): void, message(message: Message): void, end(ending: Ending): void}} listener
   */
  constructor(url, listener) {
    this.#listener = listener;
    this.#hello = /** @satisfies {Message} */ ({
      type: "Hello",
      capabilities: 0,
      nonce: crypto.getRandomValues(new Uint8Array(32)),
      address: `${url.hostname}:${url.port || (url.protocol === "wss:" ? 443 : 80)}`,
      resume: new Uint8Array(16),
    });
    this.#socket = new WebSocket(url);
    this.#socket.binaryType = "arraybuffer";
    this.#socket.onopen = () => this.send(this.#hello);
    this.#socket.onmessage = ({ data }) => this.#receive(data);
    this.#socket.onclose = () => this.#lose();
    this.#pinger = setInterval(() => this.#ping(), pingInterval);
  }

  /** @param {Message} message */
  send(message) {
    if (this.#state === "ended") return;
    const bytes = encodeMessage(message, "client");
    if (!isReliable(message)) this.#direct.set(message.type, bytes);
    else if (this.#backlog.push(bytes) > maxBacklog) this.close({ cause: "flooding", reason: "" });
    queueMicrotask(() => this.#flush());
  }

  /**
   * Says goodbye to the server, and reports the ending to the listener.
   * @param {Ending} ending
   */
  close(ending) {
    this.#backlog = [];
    this.send({ type: "Disconnect", cause: causes.indexOf("quit"), reason: "" });
    this.#flush();
    this.#end(ending);
  }

  /** @param {Ending} ending */
  #end(ending) {
    if (this.#state === "ended") return;
    this.#state = "ended";
    clearInterval(this.#pinger);
    clearTimeout(this.#retry);
    this.#socket.close();
    this.#listener.end(ending);
  }

  #lose() {
    this.#end({ cause: this.#state === "open" ? "lost" : "unreachable", reason: "" });
  }

  #ping() {
    if (++this.#silentPings > maxSilentPings) this.#lose();
    else if (this.#state === "open") this.send({ type: "Ping", time: performance.now() >>> 0 });
  }

  #flush() {
    if (this.#socket.readyState !== WebSocket.OPEN) return;
    let room = limits.client.message + 8; // the largest message with its length, which leaves room for direct ones
    const leaving = [];
    for (const bytes of this.#backlog) {
      if (bytes.length > room || !this.#pace.take()) break;
      room -= bytes.length;
      leaving.push(bytes);
    }
    this.#backlog.splice(0, leaving.length);
    clearTimeout(this.#retry);
    if (this.#backlog.length > 0) this.#retry = setTimeout(() => this.#flush(), backlogRetry);
    if (leaving.length === 0 && this.#direct.size === 0 && !this.#ackDue) return;

    this.#sequenceOut = (this.#sequenceOut + 1) >>> 0;
    const header = { token: this.#token, sequence: this.#sequenceOut, ...this.#lane.send(concat(...leaving)) };
    this.#socket.send(encodePacket(header, this.#direct.values()));
    this.#direct.clear();
    this.#ackDue = false;
  }

  /** @param {unknown} data */
  #receive(data) {
    this.#silentPings = 0;
    try {
      if (!(data instanceof ArrayBuffer)) throw new WireError("a packet is not binary");
      const packet = decodePacket(new Uint8Array(data));
      if (((packet.sequence - this.#sequenceIn) | 0) <= 0) return;
      this.#sequenceIn = packet.sequence;
      this.#ackDue ||= packet.chunk.length > 0;
      // The lane comes before direct messages, but nothing comes before the Welcome that opens the session.
      const welcome = packet.direct.find((message) => message.type === "Welcome");
      if (welcome) this.#open(welcome, packet.token);
      for (const message of [...this.#lane.receive(packet), ...packet.direct]) {
        if (message !== welcome && this.#state !== "ended") this.#handle(message);
      }
      this.#flush();
    } catch (error) {
      this.#fail(error);
    }
  }

  /** @param {unknown} error */
  #fail(error) {
    if (error instanceof RevisionError) this.#end({ cause: "revision", reason: error.message });
    else if (error instanceof WireError)
      this.close({ cause: "malformed", reason: `The server's data is faulty: ${error.message}.` });
    else {
      reportError(error);
      this.close({ cause: "failed", reason: String(error) });
    }
  }

  /** @param {Message} message */
  #handle(message) {
    if (message.type === "Disconnect") {
      this.#end({ cause: causes[message.cause] ?? "unknown", reason: message.reason });
    } else if (message.type === "Challenge" && this.#state === "challenge") {
      this.#state = "proving";
      this.#prove(message).catch((error) => this.#fail(error));
    } else if (message.type === "Challenge" || this.#state !== "open") {
      throw new WireError(`${message.type} is out of turn`);
    } else if (message.type === "Ping") {
      this.send({ type: "Pong", echo: message.time, time: performance.now() >>> 0 });
    } else {
      if (message.type === "Pong") this.clock.measure(message, performance.now());
      this.#listener.message(message);
    }
  }

  /** @param {Messages["Challenge"]} challenge */
  async #prove({ serverKey, nonce, signature }) {
    /** @param {string} purpose */
    const statement = (purpose) =>
      concat(utf8.encode(purpose), serverKey, this.#hello.nonce, nonce, utf8.encode(this.#hello.address));
    if (!(await verify(serverKey, signature, statement("dlmp server v1\n")))) {
      this.close({ cause: "unreachable", reason: "The server could not prove that it is the one at this address." });
      return;
    }
    const key = base64url(serverKey);
    const device = await deviceFor(key);
    const proof = await device.sign(statement("dlmp device v1\n"));
    if (this.#state === "ended") return;
    this.#identity = { serverKey: key, device };
    this.#state = "welcome";
    this.send({ type: "Proof", deviceKey: device.publicKey, signature: proof });
  }

  /**
   * @param {Messages["Welcome"]} welcome
   * @param {Uint8Array<ArrayBuffer>} token
   */
  #open({ stepRate }, token) {
    if (this.#state !== "welcome" || !this.#identity) throw new WireError("Welcome is out of turn");
    this.#state = "open";
    this.#token = token;
    this.#listener.open({ ...this.#identity, stepRate });
    this.#ping();
  }
}
