// Vehicles as they are drawn.

/** @import { ModelInfo, VehiclePose } from "../client/codec.js" */

/**
 * @typedef {object} DrawnVehicle
 * @property {number} id
 * @property {ModelInfo} model
 * @property {number} color As on the wire: 0 leaves the choice to the client.
 * @property {number} health The share that is left. 0 is a wreck.
 * @property {VehiclePose} pose
 * @property {number} speed Metres a second.
 * @property {boolean} driven Whether it has a driver, who turns its lights on.
 */

export {};
