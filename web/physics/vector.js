// Arithmetic on vectors. Lengths are metres and Z is up. No function changes its arguments.

/** @typedef {[number, number, number]} Vec3 */

/** @type {Vec3} */
export const UP = [0, 0, 1];

/** @type {(a: Vec3, b: Vec3) => Vec3} */
export const add = (a, b) => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];

/** @type {(a: Vec3, b: Vec3) => Vec3} */
export const subtract = (a, b) => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];

/** @type {(a: Vec3, factor: number) => Vec3} */
export const scale = (a, factor) => [a[0] * factor, a[1] * factor, a[2] * factor];

/** @type {(a: Vec3, b: Vec3, factor: number) => Vec3} */
export const addScaled = (a, b, factor) => [a[0] + b[0] * factor, a[1] + b[1] * factor, a[2] + b[2] * factor];

/** @type {(a: Vec3, height: number) => Vec3} */
export const raise = (a, height) => [a[0], a[1], a[2] + height];

/** @type {(a: Vec3, b: Vec3) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(a: Vec3, b: Vec3) => Vec3} */
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

/** @type {(a: Vec3) => number} */
export const length = (a) => Math.sqrt(dot(a, a));

/** @type {(a: Vec3, b: Vec3) => number} */
export const distance = (a, b) => length(subtract(a, b));

/** The distance seen from above. @type {(a: Vec3, b: Vec3) => number} */
export const groundDistance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** The zero vector stays zero. @type {(a: Vec3) => Vec3} */
export const normalize = (a) => scale(a, 1 / (length(a) || 1));

/** Yaw 0 faces +Y and grows anticlockwise; pitch grows upwards. @type {(yaw: number, pitch: number) => Vec3} */
export const direction = (yaw, pitch) => [
  -Math.sin(yaw) * Math.cos(pitch),
  Math.cos(yaw) * Math.cos(pitch),
  Math.sin(pitch),
];

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

/** The same angle between -π and π. @type {(angle: number) => number} */
export const wrapAngle = (angle) => angle - 2 * Math.PI * Math.round(angle / (2 * Math.PI));

/**
 * Moves a value towards a target, alike at every frame rate.
 * @type {(value: number, target: number, rate: number, seconds: number) => number}
 */
export const ease = (value, target, rate, seconds) => target + (value - target) * Math.exp(-rate * seconds);
