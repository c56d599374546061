import { isReliable, readMessage } from "./codec.js";
import { concat, Reader, Truncated, WireError } from "./wire.js";

/** The client's end of the two reliable byte streams. A WebSocket loses nothing, so nothing is sent twice. */
export class Lane {
  /** How many bytes have gone out, and how many have come in. Both wrap at 32 bits. */
  sent = 0;
  received = 0;
  /** The start of a message whose end is still to come. */
  #partial = new Uint8Array();

  /**
   * Counts a chunk as sent, and returns the fields of the envelope that carries it.
   * @param {Uint8Array} chunk
   */
  send(chunk) {
    const offset = this.sent;
    this.sent = (offset + chunk.length) >>> 0;
    return { ack: this.received, offset, chunk };
  }

  /**
   * Takes a packet's share of the lane, and returns the messages that it completes.
   * @param {{ack: number, offset: number, chunk: Uint8Array}} packet
   */
  receive({ ack, offset, chunk }) {
    if (((ack - this.sent) | 0) > 0) throw new WireError("the server acknowledged bytes that were never sent");
    if (chunk.length === 0) return [];
    const known = (this.received - offset) | 0;
    if (known < 0) throw new WireError("the lane has a gap");
    const fresh = chunk.subarray(known);
    this.received = (this.received + fresh.length) >>> 0;

    const bytes = concat(this.#partial, fresh);
    const from = new Reader(bytes);
    const messages = [];
    let used = 0;
    try {
      while (from.left > 0) {
        const message = readMessage(from, "server");
        if (!isReliable(message)) throw new WireError(`${message.type} does not belong on the reliable lane`);
        messages.push(message);
        used = from.position;
      }
    } catch (error) {
      if (!(error instanceof Truncated)) throw error;
    }
    this.#partial = bytes.slice(used);
    return messages;
  }
}
