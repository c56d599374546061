// The entry of /host, the page that a native client lays over its game. docs/host-page.md describes window.dlmpHost.

import { HostPage } from "./page.js";

const { embedder } = new HostPage();

Object.defineProperty(window, "dlmpHost", {
  value: Object.freeze({ connect: embedder.connect.bind(embedder), receive: embedder.receive.bind(embedder) }),
});
