// One WebSocket of a session: its handshake, its packets' numbers, and the watch for its silence.

import { toBase64url } from "./base64url.js";
import { causes, decodePacket, encodeMessage, encodePacket, RevisionError } from "./codec.js";
import { deviceFor, verify } from "./device.js";
import { Timer } from "./timer.js";
import { concat, WireError } from "./wire.js";

/** @import { Message, Messages } from "./codec.js" */
/** @import { Ending } from "./screens.js" */
/** @typedef {{serverKey: string, device: import("./device.js").Device}} Identity */
/** @typedef {{ack: number, offset: number, chunk: Uint8Array}} LaneShare */

/**
 * @typedef {object} Dialling
 * @property {number} capabilities
 * @property {number} patience The milliseconds of silence after which the socket is given up.
 * @property {string} [pin] The key that a match's server must prove. The device's key for it is not kept.
 * @property {Identity & {token: Uint8Array<ArrayBuffer>}} [earlier] The session to resume.
 */

/**
 * After `broken` or `ended` the socket is closed, and says no more.
 * @typedef {object} SocketListener
 * @property {(welcome: Messages["Welcome"], identity: Identity, token: Uint8Array<ArrayBuffer>) => void} welcomed
 * @property {(share: LaneShare | undefined, direct: Message[]) => void} packet after the Welcome
 * @property {() => void} broken it closed or fell silent
 * @property {(ending: Ending) => void} ended the server said no, or is not the right one
 */

/**
 * The last of a silence is counted in several turns. A page that was busy or asleep finds its timer overdue before it
 * has read what came meanwhile, and those turns give it the time to.
 */
const lastTurns = 4;
const turnLength = 500;

/** @type {LaneShare} */
const noLane = { ack: 0, offset: 0, chunk: new Uint8Array() };
const utf8 = new TextEncoder();

export class Socket {
  #socket;
  #listener;
  #earlier;
  #pin;
  #patience;
  #hello;
  /** @type {"challenge" | "proving" | "welcome" | "open" | "closed"} */
  #state = "challenge";
  /** @type {Identity | undefined} */
  #identity;
  #token = new Uint8Array(16);
  #sequenceOut = 0;
  #sequenceIn = 0;
  #silence = new Timer();

  /**
   * @param {URL} url
   * @param {Dialling} dialling
   * @param {SocketListener} listener
   */
  constructor(url, { capabilities, patience, pin, earlier }, listener) {
    this.#listener = listener;
    this.#earlier = earlier;
    this.#pin = pin;
    this.#patience = patience;
    this.#hello = /** @satisfies {Message} */ ({
      type: "Hello",
      capabilities,
      nonce: crypto.getRandomValues(new Uint8Array(32)),
      address: `${url.hostname}:${url.port || (url.protocol === "wss:" ? 443 : 80)}`,
      resume: earlier?.token ?? new Uint8Array(16),
    });
    this.#socket = new WebSocket(url);
    this.#socket.binaryType = "arraybuffer";
    this.#socket.onopen = () => this.#say(this.#hello);
    this.#socket.onmessage = ({ data }) => this.#receive(data);
    this.#socket.onclose = () => this.#break();
    this.#watch();
  }

  /** Whether the handshake is over and the socket has not been closed. */
  get isOpen() {
    return this.#state === "open";
  }

  /** @param {number} patience as in Dialling */
  setPatience(patience) {
    this.#patience = patience;
    this.#watch();
  }

  /**
   * @param {LaneShare} share
   * @param {Iterable<Uint8Array>} direct encoded messages
   */
  send(share, direct) {
    if (this.#socket.readyState !== WebSocket.OPEN) return;
    this.#sequenceOut = (this.#sequenceOut + 1) >>> 0;
    this.#socket.send(encodePacket({ token: this.#token, sequence: this.#sequenceOut, ...share }, direct));
  }

  /** Tells the server that the session is over, and closes. */
  quit(share = noLane) {
    this.send(share, [encodeMessage({ type: "Disconnect", cause: causes.indexOf("quit"), reason: "" }, "client")]);
    this.close();
  }

  /** Closes with no word to the server, which takes that for a drop. */
  close() {
    this.#state = "closed";
    this.#silence.stop();
    this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
  }

  /** @param {Message} message */
  #say(message) {
    this.send(noLane, [encodeMessage(message, "client")]);
  }

  #watch() {
    /** @param {number} turns */
    const count = (turns) => (turns === 0 ? this.#break() : this.#silence.set(turnLength, () => count(turns - 1)));
    this.#silence.set(this.#patience - lastTurns * turnLength, () => count(lastTurns));
  }

  #break() {
    this.close();
    this.#listener.broken();
  }

  /** @param {Ending} ending */
  #giveUp(ending) {
    if (this.#state === "closed") return;
    this.quit();
    this.#listener.ended(ending);
  }

  /** @param {unknown} error */
  #fail(error) {
    if (error instanceof RevisionError) this.#giveUp({ cause: "revision", reason: error.message });
    else if (error instanceof WireError)
      this.#giveUp({ cause: "malformed", reason: `The server's data is faulty: ${error.message}.` });
    else {
      reportError(error);
      this.#giveUp({ cause: "failed", reason: String(error) });
    }
  }

  /** @param {unknown} data */
  #receive(data) {
    this.#watch();
    try {
      if (!(data instanceof ArrayBuffer)) throw new WireError("a packet is not binary");
      const packet = decodePacket(new Uint8Array(data));
      if (((packet.sequence - this.#sequenceIn) | 0) <= 0) return;
      this.#sequenceIn = packet.sequence;
      const { direct } = packet;
      const welcome = direct.find(({ type }) => type === "Welcome");
      const farewell = direct.find(({ type }) => type === "Disconnect");
      const rest = direct.filter((message) => message !== welcome && message !== farewell);
      // An envelope of the handshake says nothing about the lanes, though a session's first chunk may ride with its Welcome.
      const share = this.isOpen || packet.chunk.length > 0 ? packet : undefined;
      if (welcome?.type === "Welcome") this.#open(welcome, packet.token);
      if (this.isOpen) this.#listener.packet(share, rest);
      else if (!farewell && this.#state !== "closed") for (const message of rest) this.#shakeHands(message);
      if (farewell?.type === "Disconnect" && this.#state !== "closed") {
        this.close();
        this.#listener.ended({ cause: causes[farewell.cause] ?? "unknown", reason: farewell.reason });
      }
    } catch (error) {
      this.#fail(error);
    }
  }

  /** @param {Message} message */
  #shakeHands(message) {
    if (message.type !== "Challenge" || this.#state !== "challenge") {
      throw new WireError(`${message.type} is out of turn`);
    }
    this.#state = "proving";
    this.#prove(message).catch((error) => this.#fail(error));
  }

  /** @param {Messages["Challenge"]} challenge */
  async #prove({ serverKey, nonce, signature }) {
    /** @param {string} purpose */
    const statement = (purpose) =>
      concat(utf8.encode(purpose), serverKey, this.#hello.nonce, nonce, utf8.encode(this.#hello.address));
    if (!(await verify(serverKey, signature, statement("dlmp server v1\n")))) {
      this.#giveUp({ cause: "unreachable", reason: "The server could not prove that it is the one at this address." });
      return;
    }
    const key = toBase64url(serverKey);
    if (this.#earlier && key !== this.#earlier.serverKey) {
      this.#giveUp({ cause: "lost", reason: "A different server now answers at this address." });
      return;
    }
    if (this.#pin && key !== this.#pin) {
      this.#giveUp({ cause: "wrong_server", reason: "" });
      return;
    }
    // Where nothing can be stored, a second look for the device would make another.
    const device = this.#earlier?.device ?? (await deviceFor(key, !this.#pin));
    const proof = await device.sign(statement("dlmp device v1\n"));
    if (this.#state === "closed") return;
    this.#identity = { serverKey: key, device };
    this.#state = "welcome";
    this.#say({ type: "Proof", deviceKey: device.publicKey, signature: proof });
  }

  /**
   * @param {Messages["Welcome"]} welcome
   * @param {Uint8Array<ArrayBuffer>} token
   */
  #open(welcome, token) {
    if (this.#state !== "welcome" || !this.#identity) throw new WireError("Welcome is out of turn");
    this.#state = "open";
    this.#token = token;
    if (this.#earlier?.token.some((byte, i) => byte !== token[i]))
      this.#giveUp({ cause: "lost", reason: "The server has ended your session." });
    else this.#listener.welcomed(welcome, this.#identity, token);
  }
}
