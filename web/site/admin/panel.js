// Runs on every page of the admin panel.

import { localTimes } from "../times.js";
import { takeOverForms } from "./acts.js";
import { draw } from "./draw.js";
import { listen } from "./stream.js";

localTimes(document);
takeOverForms();
document.querySelector(".admin-menu [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });

const region = document.querySelector("[data-live]");
if (region instanceof HTMLElement) {
  listen(region.dataset.live ?? "", { html: (html) => draw(region, html) });
}
