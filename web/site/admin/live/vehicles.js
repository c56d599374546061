// The live map's vehicles, and how anything on that map is placed.

import { element } from "../../../client/dom.js";
import { find } from "./elements.js";

/** @typedef {{id: number, label: string, scope: number, x: number, y: number, yaw: number, width: number, length: number, health: number}} Vehicle */

const layer = find("#vehicles", HTMLElement);
/** @type {Map<number, HTMLElement>} */
const marked = new Map();

/** @type {(marker: HTMLElement, numbers: Record<string, number>) => void} */
function setNumbers(marker, numbers) {
  for (const [name, value] of Object.entries(numbers)) marker.style.setProperty(`--${name}`, String(value));
}

/**
 * Sends a marker to a place. It turns the short way round.
 * @param {HTMLElement} marker
 * @param {{x: number, y: number, yaw: number}} pose
 */
export function placeMarker(marker, { x, y, yaw }) {
  const before = Number(marker.style.getPropertyValue("--yaw"));
  setNumbers(marker, { x, y, yaw: yaw + 360 * Math.round((before - yaw) / 360) });
}

/** @param {Vehicle[]} vehicles */
export function drawVehicles(vehicles) {
  const shown = new Set(vehicles.map(({ id }) => id));
  for (const [id, marker] of marked) {
    if (shown.has(id)) continue;
    marker.remove();
    marked.delete(id);
  }
  for (const vehicle of vehicles) {
    const { id, label, width, length, health } = vehicle;
    const marker = marked.get(id) ?? layer.appendChild(element("div", "vehicle", element("i", "")));
    marked.set(id, marker);
    placeMarker(marker, vehicle);
    setNumbers(marker, { width, length });
    marker.classList.toggle("wreck", health === 0);
    marker.title = `${label} ${id}: ${health === 0 ? "a wreck" : `${health}% health`}`;
  }
  const wrecks = vehicles.filter(({ health }) => health === 0).length;
  const count = vehicles.length === 1 ? "1 vehicle" : `${vehicles.length || "No"} vehicles`;
  find("#fleet", HTMLElement).textContent = wrecks > 0 ? `${count}, ${wrecks} wrecked.` : `${count}.`;
}
