// The packets of a voice connection, as docs/voice-protocol.md gives them.

import {
  blob,
  coordinate,
  fixed,
  flag,
  Reader,
  struct,
  text,
  u8,
  u16,
  varint,
  WireError,
  Writer,
} from "../client/wire.js";

/** @import { Side } from "../client/codec.js" */

/** In bytes. */
export const MAX_OPUS = 400;
const opus = blob(MAX_OPUS);

const table = {
  VoiceOpen: { kind: 1, by: "client", body: struct({ ticket: fixed(16) }) },
  VoiceReady: { kind: 2, by: "server", body: struct({}) },
  VoiceClosed: { kind: 3, by: "server", body: struct({ cause: u8 }) },
  VoiceAlive: { kind: 4, by: "both", body: struct({}) },
  VoiceSpoken: { kind: 5, by: "client", body: struct({ sequence: u16, last: flag, onChannel: flag, opus }) },
  VoiceHeard: {
    kind: 6,
    by: "server",
    body: struct({
      speaker: varint,
      sequence: u16,
      last: flag,
      channel: varint,
      range: coordinate,
      name: text(160),
      opus,
    }),
  },
};

/** @typedef {{[T in keyof typeof table]: {type: T} & ReturnType<(typeof table)[T]["body"]["read"]>}} Packets */
/** @typedef {Packets[keyof Packets]} Packet */

const types = new Map(Object.entries(table).map(([type, { kind }]) => [kind, /** @type {Packet["type"]} */ (type)]));

/**
 * @param {Packet} packet
 * @param {Side} sender
 */
function check(packet, sender) {
  if (![sender, "both"].includes(table[packet.type].by))
    throw new WireError(`${packet.type} is not the ${sender}'s to send`);
  if ("opus" in packet && packet.opus.length === 0 && !packet.last) throw new WireError("a frame has no sound");
  return packet;
}

/**
 * @param {Packet} packet
 * @param {Side} sender
 */
export function encodeVoice(packet, sender) {
  const { kind, body } = table[check(packet, sender).type];
  const to = new Writer();
  u8.write(to, kind);
  body.write(to, /** @type {never} */ (packet));
  return to.bytes();
}

/**
 * @param {Uint8Array} bytes
 * @param {Side} sender
 */
export function decodeVoice(bytes, sender) {
  const from = new Reader(bytes);
  const type = types.get(u8.read(from));
  if (!type) throw new WireError(`there is no voice packet ${bytes[0]}`);
  const packet = /** @type {Packet} */ ({ type, ...table[type].body.read(from) });
  if (from.left > 0) throw new WireError(`${type} has trailing bytes`);
  return check(packet, sender);
}
