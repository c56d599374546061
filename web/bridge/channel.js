// The view's end of its channel. Importing it tells the host that the view is ready.

/** @import { Down, Up } from "./messages.js" */

/** What is posted before the host has answered waits here. More than this is dropped. */
const maxWaiting = 64;

/** @type {MessagePort | undefined} */
let port;
/** @type {Up[]} */
const waiting = [];
/** @type {Set<(message: Down) => void>} */
const listeners = new Set();

/** @param {Up} message */
export function post(message) {
  if (port) port.postMessage(message);
  else if (waiting.length < maxWaiting) waiting.push(message);
}

/**
 * Calls listener with each message from the host, until the function that it returns is called.
 * @param {(message: Down) => void} listener
 */
export function listen(listener) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

/**
 * Runs a view's own code. What it throws is reported, and does not keep other listeners from their turn.
 * @param {() => void} code
 */
export function guarded(code) {
  try {
    code();
  } catch (error) {
    reportError(error);
  }
}

addEventListener("message", ({ source, data, ports: [given] }) => {
  if (source !== parent || data?.type !== "dlmp.port" || !given || port) return;
  port = given;
  port.onmessage = (event) => {
    for (const listener of [...listeners]) guarded(() => listener(event.data));
  };
  for (const message of waiting.splice(0)) post(message);
});

parent.postMessage({ type: "dlmp.ready" }, "*");
