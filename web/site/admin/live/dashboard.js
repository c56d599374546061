// Keeps the dashboard current, and feeds its charts.

import { draw } from "../draw.js";
import { listen } from "../stream.js";
import { bytes, inUnit } from "./axes.js";
import { Chart } from "./chart.js";
import { find } from "./elements.js";
import { remember, route } from "./server.js";

/** @import { Line, Scale } from "./chart.js" */

/**
 * @typedef {object} Sample
 * @property {number} at
 * @property {number} players
 * @property {number} step_ms
 * @property {number} worst_ms
 * @property {number} in
 * @property {number} out
 * @property {Record<string, {cpu: number, memory: number}>} [resources]
 */
/** @typedef {{period: string, length: number, interval: number, budget_ms: number, samples: Sample[]}} History */

/** @type {Sample[]} */
let samples = [];

/** @type {(name: string, color: number, read: (sample: Sample) => number | undefined) => Line} */
const line = (name, color, read) => ({ name, color, values: samples.map(read) });

/** @param {"cpu" | "memory"} cost */
function byResource(cost) {
  const names = [...new Set(samples.flatMap(({ resources }) => Object.keys(resources ?? {})))].sort();
  return names.map((name, i) => line(name, i, ({ resources }) => resources?.[name]?.[cost]));
}

/** @type {Record<string, Scale & {lines: () => Line[]}>} */
const kinds = {
  players: { format: inUnit(""), finest: 1, filled: true, lines: () => [line("Players", 0, (s) => s.players)] },
  step: {
    format: inUnit(" ms"),
    finest: 0.01,
    lines: () => [line("Worst", 1, (s) => s.worst_ms), line("Typical", 0, (s) => s.step_ms)],
  },
  traffic: {
    format: (value) => `${bytes(value)}/s`,
    finest: 100,
    filled: true,
    lines: () => [line("Out", 0, (s) => s.out), line("In", 2, (s) => s.in)],
  },
  cpu: { format: inUnit("%"), finest: 0.01, lines: () => byResource("cpu") },
  memory: { format: bytes, finest: 1000, lines: () => byResource("memory") },
};

const charts = Object.entries(kinds).flatMap(([id, kind]) => {
  const figure = document.getElementById(`chart-${id}`);
  return figure ? [{ id, lines: kind.lines, chart: new Chart(figure, kind) }] : [];
});

/** @param {History} news */
function takeHistory(news) {
  const from = news.samples[0].at;
  const oldest = news.samples[news.samples.length - 1].at - news.length;
  samples = [...samples.filter(({ at }) => at < from), ...news.samples].filter(({ at }) => at >= oldest);
  const times = samples.map(({ at }) => at);
  for (const { id, lines, chart } of charts) {
    const limit = id === "step" ? { label: "Budget", value: news.budget_ms } : undefined;
    chart.show({ times, length: news.length, interval: news.interval, lines: lines(), limit });
  }
  document.getElementById("charts")?.setAttribute("data-period", news.period);
}

const buttons = [...document.querySelectorAll("button")].filter(({ name }) => name === "period");
const period = () => buttons.find((button) => button.ariaPressed === "true")?.value ?? "";

const redial = listen(() => route("/admin/events", { period: period() }), {
  status: (content) => draw(find("#status", HTMLElement), content),
  cards: (content) => draw(find("#cards", HTMLElement), content),
  history: (data) => takeHistory(JSON.parse(data)),
});

for (const pressed of buttons) {
  pressed.addEventListener("click", () => {
    for (const button of buttons) button.ariaPressed = String(button === pressed);
    remember("period", pressed.value);
    samples = [];
    redial();
  });
}

// Offers the time zones, this browser's first.
document.addEventListener("focusin", ({ target }) => {
  const list = target instanceof HTMLInputElement && target.name === "zone" ? target.list : null;
  if (!list || list.childElementCount > 0) return;
  const zones = new Set([
    Intl.DateTimeFormat().resolvedOptions().timeZone,
    "UTC",
    ...Intl.supportedValuesOf("timeZone"),
  ]);
  list.append(...[...zones].map((zone) => new Option(zone)));
});
