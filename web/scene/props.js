// Pickups, markers and fires as they are drawn.

import { wireColor } from "./gl.js";

/** @import { Messages } from "../client/codec.js" */

/** @typedef {Omit<Messages["Prop"], "type">} Prop */

/** @type {(prop: Prop) => string} */
export const propColor = ({ color }) => wireColor(color) ?? "#ffc93c";

/** How far above its position a prop's label floats. @type {(prop: Prop) => number} */
export const propTop = ({ height }) => Math.min(height, 3) + 0.4;
