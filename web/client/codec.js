// The messages of docs/messages.md and the envelope of docs/protocol.md. One table gives both the codec and the messages' types.

import { poseTable } from "./table.js";
import {
  angle,
  blob,
  coordinate,
  fixed,
  flag,
  list,
  position,
  Reader,
  struct,
  text,
  u8,
  u16,
  u32,
  varint,
  WireError,
  Writer,
} from "./wire.js";

export const revision = 1;

/** The bits that Hello offers and Welcome grants. */
export const capabilities = { voice: 1, ranked: 2 };

/** @typedef {"client" | "server"} Side */

export const limits = {
  client: { packet: 32 << 10, message: 20 << 10 },
  server: { packet: 1 << 20, message: 272 << 10 },
  loginToken: 8 << 10,
};

/** The names of the causes of a Disconnect, by number. */
export const causes = /** @type {const} */ ([
  "quit",
  "refused",
  "kicked",
  "banned",
  "timeout",
  "shutdown",
  "full",
  "malformed",
  "flooding",
  "too_slow",
  "lost",
  "replaced",
  "revoked",
  "restart",
  "finished",
]);

const firstReliable = 16;

const name = text(160);
const label = text(256);
const line = text(1024);
const url = text(2048);
const actionID = text(64);
const pose = struct({ position, yaw: angle, pitch: angle, flags: u8 });
const placement = { life: varint, epoch: u8, pose };
const vehiclePose = struct({ position, yaw: angle, pitch: angle, roll: angle, steer: angle, flags: u8 });
const ends = list(16, position);
const impact = struct({ end: position, player: varint, vehicle: varint, seen: u32 });
const tracer = struct({ player: varint, shot: varint, weapon: varint, origin: position, ends });
const weapon = struct({
  id: varint,
  name,
  label,
  look: name,
  interval: u16,
  reload: u16,
  magazine: u16,
  pellets: u8,
  automatic: flag,
  spread: angle,
  range: coordinate,
  speed: coordinate,
  gravity: coordinate,
});
const model = struct({
  id: varint,
  name,
  label,
  look: name,
  size: position,
  seats: list(16, position),
  health: varint,
  maxSpeed: coordinate,
  acceleration: coordinate,
  grip: coordinate,
});
const mission = struct({
  session: varint,
  game: name,
  phase: u8,
  ends: u32,
  go: u32,
  players: varint,
  starter: varint,
});
const part = struct({
  session: varint,
  place: varint,
  progress: varint,
  goal: varint,
  lap: varint,
  laps: varint,
  finished: flag,
  time: varint,
  targets: list(4, struct({ kind: u8, center: position, radius: coordinate, halfZ: coordinate })),
});
const mapID = text(512);
const held = struct({
  kind: u8,
  source: mapID,
  look: mapID,
  material: name,
  color: u32,
  size: position,
  rotation: position,
});
const ring = struct({ id: mapID, label, role: u8, center: position, radius: coordinate, halfZ: coordinate });
const action = struct({ name, label, context: name, key: name, focuses: name, prefill: name });

/**
 * @template {Record<string, import("./wire.js").Type<unknown>>} Fields
 * @param {number} kind
 * @param {Side | "both"} by
 * @param {Fields} fields
 */
const row = (kind, by, fields) => ({ kind, by, body: struct(fields) });

const table = {
  Hello: row(1, "client", { capabilities: u32, nonce: fixed(32), address: text(300), resume: fixed(16) }),
  Challenge: row(2, "server", { serverKey: fixed(32), nonce: fixed(32), signature: fixed(64) }),
  Proof: row(3, "client", { deviceKey: fixed(32), signature: fixed(64) }),
  Welcome: row(4, "server", { capabilities: u32, stepRate: u8, grace: u8 }),
  Disconnect: row(5, "both", { cause: u8, reason: line }),
  Ping: row(6, "both", { time: u32 }),
  Pong: row(7, "both", { echo: u32, time: u32 }),
  Move: row(8, "client", { ...placement, seen: u32, time: u32 }),
  Snapshot: row(9, "server", {
    step: u32,
    time: u32,
    players: poseTable("player", ["yaw", "pitch"], 1024),
    vehicles: poseTable("vehicle", ["yaw", "pitch", "roll", "steer"], 4096),
  }),
  Drive: row(10, "client", { life: varint, epoch: u8, pose: vehiclePose, seen: u32, time: u32 }),
  Gunfire: row(11, "server", { shots: list(64, tracer) }),
  Missions: row(12, "server", { ring: name, sessions: list(256, mission), own: part }),
  Ahead: row(13, "both", { spans: list(32, struct({ offset: u32, length: varint })) }),

  Login: row(16, "client", { token: text(limits.loginToken) }),
  SpawnRequest: row(17, "client", {}),
  Chat: row(18, "client", { text: line }),
  Command: row(19, "client", { line }),
  Action: row(20, "client", { name, pressed: flag }),
  ViewAction: row(21, "client", { view: varint, id: actionID, name, fields: text(16 << 10) }),
  ViewDismiss: row(22, "client", { view: varint }),
  Acknowledge: row(23, "client", { id: varint }),
  Shoot: row(24, "client", {
    life: varint,
    epoch: u8,
    grants: varint,
    shot: varint,
    weapon: varint,
    origin: position,
    impacts: list(16, impact),
  }),
  Confirm: row(25, "client", { id: varint, life: varint, hits: u16 }),
  Detonate: row(26, "client", { shot: varint, flight: u16 }),
  Reload: row(27, "client", { life: varint, weapon: varint }),
  Equip: row(28, "both", { life: varint, weapon: varint }),
  Inventory: row(29, "client", {
    life: varint,
    grants: varint,
    weapons: list(256, struct({ weapon: varint, rounds: varint })),
  }),
  Board: row(30, "client", { life: varint, vehicle: varint, seat: u8 }),
  Alight: row(31, "client", { life: varint, position }),
  Crash: row(32, "client", { life: varint, epoch: u8, speed: coordinate, other: varint }),
  Aim: row(33, "client", { target: mapID, point: position, normal: position }),
  VoiceRequest: row(34, "client", {}),

  LoginRequest: row(64, "server", { url, nonce: name }),
  Admitted: row(65, "server", { player: varint, name }),
  World: row(66, "server", { map: name }),
  Actions: row(67, "server", { list: list(512, action) }),
  Contexts: row(68, "server", { stack: list(16, name) }),
  Spawn: row(69, "server", placement),
  Teleport: row(70, "server", {
    ...placement,
    keepCamera: flag,
    frozen: flag,
    vehicle: varint,
    seat: u8,
    vehiclePose,
    flying: flag,
  }),
  Despawn: row(71, "server", {}),
  Enter: row(72, "server", { player: varint, name }),
  Leave: row(73, "server", { player: varint }),
  ChatLine: row(74, "server", { player: varint, name, text: line }),
  Notice: row(75, "server", { tone: u8, text: line }),
  ViewOpen: row(76, "server", {
    view: varint,
    name,
    title: label,
    url,
    styles: name,
    place: name,
    width: u16,
    height: u16,
    focus: flag,
    chat: flag,
    static: flag,
  }),
  ViewState: row(77, "server", { view: varint, content: text(256 << 10) }),
  ViewResult: row(78, "server", {
    view: varint,
    id: actionID,
    errors: list(64, struct({ field: name, message: line })),
  }),
  ViewClose: row(79, "server", { view: varint }),
  Warning: row(80, "server", { id: varint, text: line }),
  Weapons: row(81, "server", { list: list(256, weapon) }),
  Models: row(82, "server", { list: list(256, model) }),
  Status: row(83, "server", {
    player: varint,
    dead: flag,
    weapon: varint,
    vehicle: varint,
    seat: u8,
    group: varint,
    color: u32,
  }),
  Grant: row(84, "server", { life: varint, number: varint, kind: u8, weapon: varint, amount: varint }),
  Incoming: row(85, "server", { id: varint, life: varint, shooter: varint, rewind: u32, origin: position, ends }),
  Hurt: row(86, "server", { life: varint, health: varint, armour: varint, harm: u8, attacker: varint }),
  Hit: row(87, "server", { player: varint, vehicle: varint, amount: varint, head: flag, fatal: flag }),
  Died: row(88, "server", { life: varint, harm: u8, killer: varint }),
  Respawning: row(89, "server", { in: varint }),
  Explosion: row(90, "server", { position, radius: coordinate, player: varint, shot: varint }),
  Vehicle: row(91, "server", {
    id: varint,
    model: varint,
    color: u32,
    health: varint,
    locked: flag,
    epoch: u8,
    pose: vehiclePose,
  }),
  Prop: row(92, "server", {
    id: varint,
    kind: u8,
    look: name,
    label,
    position,
    radius: coordinate,
    height: coordinate,
    color: u32,
  }),
  Gone: row(93, "server", { id: varint, taken: flag }),
  Sky: row(94, "server", { clock: u32, rate: coordinate, cloud: u8, rain: u8, fog: u8, blend: varint }),
  Games: row(95, "server", { version: varint, hash: name, types: list(256, name) }),
  MissionEvent: row(96, "server", {
    sequence: varint,
    session: varint,
    kind: u8,
    player: varint,
    value: varint,
    time: varint,
  }),
  Editor: row(97, "server", { open: flag, grid: coordinate, selected: mapID, held }),
  Draft: row(98, "server", { rings: list(8192, ring) }),
  VoiceTicket: row(99, "server", { ticket: fixed(16), valid: varint, path: name }),
  VoiceState: row(100, "server", {
    silence: u8,
    reason: line,
    range: coordinate,
    channels: list(16, struct({ id: varint, label })),
    talk: varint,
    keys: list(16, struct({ action: name, onChannel: flag })),
  }),
  Ranked: row(101, "server", { url, visit: name, action: name, open: flag }),
};

/** @typedef {{[T in keyof typeof table]: {type: T} & ReturnType<(typeof table)[T]["body"]["read"]>}} Messages */
/** @typedef {Messages[keyof Messages]} Message */
/** @typedef {ReturnType<typeof pose.read>} Pose */
/** @typedef {ReturnType<typeof vehiclePose.read>} VehiclePose */
/** @typedef {ReturnType<typeof weapon.read>} WeaponInfo */
/** @typedef {ReturnType<typeof model.read>} ModelInfo */
/** @typedef {ReturnType<typeof action.read>} ActionInfo */
/** @typedef {ReturnType<typeof envelope.read>} Envelope */

const byKind = new Map(Object.entries(table).map(([type, entry]) => [entry.kind, { type, ...entry }]));

const envelope = struct({ token: fixed(16), sequence: u32, ack: u32, offset: u32, chunk: blob(limits.server.packet) });

/** The server does not speak this client's revision. */
export class RevisionError extends Error {
  /**
   * @param {number} oldest
   * @param {number} newest
   */
  constructor(oldest, newest) {
    const speaks = oldest === newest ? `revision ${newest}` : `revisions ${oldest} to ${newest}`;
    super(`This page speaks protocol revision ${revision} and the server ${speaks}.`);
  }
}

/** @param {Message} message */
export const isReliable = (message) => table[message.type].kind >= firstReliable;

/**
 * Returns a message with its length and kind before it.
 * @param {Message} message
 * @param {Side} sender
 */
export function encodeMessage(message, sender) {
  const { kind, by, body } = table[message.type];
  if (by !== sender && by !== "both") throw new WireError(`${message.type} is not the ${sender}'s to send`);
  const content = new Writer();
  u8.write(content, kind);
  body.write(content, /** @type {never} */ (message));
  const framed = new Writer();
  blob(limits[sender].message).write(framed, content.bytes());
  return framed.bytes();
}

/**
 * Reads one message. It throws Truncated only when more bytes could complete it.
 * @param {Reader} from
 * @param {Side} sender
 * @returns {Message}
 */
export function readMessage(from, sender) {
  const content = new Reader(blob(limits[sender].message).read(from));
  if (content.left === 0) throw new WireError("a message is empty");
  const kind = u8.read(content);
  const entry = byKind.get(kind);
  if (!entry || (entry.by !== sender && entry.by !== "both")) {
    throw new WireError(`kind ${kind} is not a message that the ${sender} may send`);
  }
  try {
    const fields = entry.body.read(content);
    if (content.left > 0) throw new WireError("there are trailing bytes");
    return /** @type {Message} */ ({ type: entry.type, ...fields });
  } catch (error) {
    throw error instanceof WireError ? new WireError(`in ${entry.type}, ${error.message}`) : error;
  }
}

/**
 * @param {Envelope} header
 * @param {Iterable<Uint8Array>} direct encoded messages
 */
export function encodePacket(header, direct) {
  const packet = new Writer();
  u16.write(packet, revision);
  envelope.write(packet, header);
  for (const message of direct) packet.put(message);
  return packet.bytes();
}

/**
 * Decodes a packet from the server.
 * @param {Uint8Array} bytes
 * @returns {Envelope & {direct: Message[]}}
 */
export function decodePacket(bytes) {
  if (bytes.length > limits.server.packet) throw new WireError(`a packet has ${bytes.length} bytes`);
  const from = new Reader(bytes);
  const theirs = u16.read(from);
  if (theirs === 0 && from.left === 6) {
    from.skip(2);
    throw new RevisionError(u16.read(from), u16.read(from));
  }
  if (theirs !== revision) throw new RevisionError(theirs, theirs);
  const header = envelope.read(from);
  /** @type {Message[]} */
  const direct = [];
  while (from.left > 0) {
    const message = readMessage(from, "server");
    if (isReliable(message)) throw new WireError(`${message.type} belongs on the reliable lane`);
    if (direct.some(({ type }) => type === message.type)) throw new WireError(`a packet has ${message.type} twice`);
    direct.push(message);
  }
  return { ...header, direct };
}
