// A chart of values over time. The pointer or the arrow keys pick a moment, and a table says the same in words.

import { element } from "../../../client/dom.js";
import { patchChildren } from "../patch.js";
import { timeMarks, valueMarks } from "./axes.js";
import { svg } from "./elements.js";

/**
 * @typedef {object} Line
 * @property {string} name
 * @property {number} color an index, which wraps
 * @property {(number | undefined)[]} values one for each time
 */
/**
 * @typedef {object} Data
 * @property {number[]} times Unix times, in order
 * @property {number} length the seconds that the chart spans, up to the last time
 * @property {number} interval the seconds between two times, where none is missing
 * @property {Line[]} lines
 * @property {{label: string, value: number}} [limit] drawn once the lines come near it
 */
/** @typedef {{format: (value: number) => string, finest: number, filled?: boolean}} Scale */

const COLORS = 8;
const MARGIN = { left: 62, right: 14, top: 10, bottom: 22 };
const TIME_MARK_WIDTH = 72;
/** How many lines the tip names, which are the highest. */
const MAX_TIP_LINES = 8;

const minute = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const second = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });

/** @param {Line} line */
const classOf = ({ color }) => `series-${color % COLORS}${Math.floor(color / COLORS) % 2 ? " dashed" : ""}`;

/** @param {Line} line */
const known = (line) => line.values.filter((value) => value !== undefined);

export class Chart {
  /** @type {Data} */
  #data = { times: [], length: 1, interval: 1, lines: [] };
  /** The one line that is shown, or "" for all. */
  #only = "";
  /** Where the cursor is, from 0 at the left to 1. @type {number | undefined} */
  #cursor;
  #x = (/** @type {number} */ time) => time;
  #y = (/** @type {number} */ value) => value;

  #scale;
  #picture = svg("svg", { "aria-hidden": "true" });
  #marks = svg("g", {});
  #tip = element("div", "tip");
  #plot = element("div", "plot", this.#picture, this.#tip);
  #legend = element("div", "legend");
  #rows = element("tbody", "");

  /**
   * @param {HTMLElement} figure holds the caption
   * @param {Scale} scale
   */
  constructor(figure, scale) {
    this.#scale = scale;
    const ariaLabel = `${figure.textContent?.trim()} over time. The arrow keys pick a moment.`;
    Object.assign(this.#plot, { tabIndex: 0, role: "group", ariaLabel });
    const head = element("tr", "", ...["Line", "Least", "Mean", "Most"].map((name) => element("th", "", name)));
    const table = element("table", "table", element("thead", "", head), this.#rows);
    figure.append(
      this.#plot,
      this.#legend,
      element("details", "figures", element("summary", "hint", "As a table"), table),
    );
    this.#listen();
    new ResizeObserver(() => this.#draw()).observe(this.#plot);
  }

  /** @param {Data} data */
  show(data) {
    this.#data = data;
    if (!data.lines.some(({ name }) => name === this.#only)) this.#only = "";
    this.#draw();
  }

  #listen() {
    const plot = this.#plot;
    /** @param {PointerEvent} event */
    const point = ({ clientX }) => {
      const { left, width } = plot.getBoundingClientRect();
      this.#pick((clientX - left - MARGIN.left) / (width - MARGIN.left - MARGIN.right));
    };
    plot.addEventListener("pointermove", point);
    plot.addEventListener("pointerdown", point);
    plot.addEventListener("pointerleave", ({ pointerType }) => pointerType === "touch" || this.#pick(undefined));
    plot.addEventListener("blur", () => this.#pick(undefined));
    plot.addEventListener("keydown", (event) => {
      const move = { ArrowLeft: -1 / 60, ArrowRight: 1 / 60, Home: -1, End: 1 }[event.key];
      if (event.key === "Escape") this.#pick(undefined);
      if (move === undefined) return;
      event.preventDefault();
      this.#pick((this.#cursor ?? 1) + move);
      plot.ariaLabel = [...this.#tip.children].map((row) => row.textContent).join(", ");
    });
    this.#legend.addEventListener("click", ({ target }) => {
      const name = target instanceof Element ? target.closest("button")?.value : undefined;
      if (name === undefined) return;
      this.#only = name === this.#only ? "" : name;
      this.#draw();
    });
  }

  /** @param {number | undefined} place */
  #pick(place) {
    this.#cursor = place === undefined ? undefined : Math.max(0, Math.min(1, place));
    this.#drawCursor();
  }

  #shown() {
    return this.#data.lines.filter(({ name }) => this.#only === "" || name === this.#only);
  }

  #draw() {
    const { times, length, limit } = this.#data;
    const { clientWidth: width, clientHeight: height } = this.#plot;
    const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
    const end = times.at(-1);
    this.#describe();
    if (end === undefined) {
      const middle = { x: width / 2, y: height / 2, "text-anchor": "middle" };
      this.#picture.replaceChildren(svg("text", middle, "No figures yet"));
      this.#drawCursor();
      return;
    }
    let peak = Math.max(0, ...this.#shown().map((line) => Math.max(0, ...known(line))));
    const near = limit && peak >= limit.value / 2 ? limit : undefined;
    peak = Math.max(peak, near?.value ?? 0);
    const values = valueMarks(peak, this.#scale.finest);
    this.#x = (time) => right - ((end - time) / length) * (right - MARGIN.left);
    this.#y = (value) => bottom - (value / values[values.length - 1]) * (bottom - MARGIN.top);

    /** @type {(value: number, className: string) => Element} */
    const rule = (value, className) =>
      svg("path", { class: className, d: `M${MARGIN.left} ${this.#y(value)}H${right}` });
    /** @type {(x: number, y: number, anchor: string, text: string) => Element} */
    const label = (x, y, anchor, text) => svg("text", { x, y, "text-anchor": anchor }, text);
    this.#picture.replaceChildren(
      ...values.map((value) => rule(value, "grid")),
      ...values.map((value) => label(MARGIN.left - 8, this.#y(value) + 4, "end", this.#scale.format(value))),
      ...timeMarks(end - length, end, (right - MARGIN.left) / TIME_MARK_WIDTH).flatMap((time) => [
        svg("path", { class: "grid", d: `M${this.#x(time)} ${bottom}v4` }),
        label(this.#x(time), height - 4, "middle", minute.format(time * 1000)),
      ]),
      ...(near
        ? [rule(near.value, "limit"), label(MARGIN.left + 4, this.#y(near.value) - 4, "start", near.label)]
        : []),
      ...this.#shown().map((line) => this.#trace(line)),
      this.#marks,
    );
    this.#drawCursor();
  }

  /** Draws a line, broken where the server or the resource did not run. @param {Line} line */
  #trace(line) {
    const { times, interval } = this.#data;
    /** @type {[string, string][][]} */
    const runs = [];
    line.values.forEach((value, i) => {
      if (value === undefined) return;
      if (line.values[i - 1] === undefined || times[i] - times[i - 1] > interval + 1) runs.push([]);
      runs[runs.length - 1].push([this.#x(times[i]).toFixed(1), this.#y(value).toFixed(1)]);
    });
    const area = runs.map((run) => `M${run[0][0]} ${this.#y(0)}L${run.join("L")}V${this.#y(0)}Z`);
    return svg(
      "g",
      { class: classOf(line) },
      svg("path", { class: "area", d: this.#scale.filled ? area.join("") : "" }),
      svg("path", { class: "trace", d: runs.map((run) => `M${run.join("L")}h0`).join("") }),
    );
  }

  #drawCursor() {
    const { times, length, interval } = this.#data;
    this.#tip.hidden = this.#cursor === undefined || times.length === 0;
    this.#marks.replaceChildren();
    if (this.#tip.hidden) return;
    const wanted = times[times.length - 1] - length * (1 - (this.#cursor ?? 1));
    const i = times.reduce((best, time, k) => (Math.abs(time - wanted) < Math.abs(times[best] - wanted) ? k : best), 0);
    const x = this.#x(times[i]);
    const points = this.#shown()
      .flatMap((line) => (line.values[i] === undefined ? [] : [{ line, value: line.values[i] }]))
      .sort((a, b) => b.value - a.value)
      .slice(0, MAX_TIP_LINES);
    this.#marks.append(
      svg("path", { class: "cursor", d: `M${x} ${MARGIN.top}V${this.#y(0)}` }),
      ...points.map(({ line, value }) => svg("circle", { class: classOf(line), cx: x, cy: this.#y(value), r: 3.5 })),
    );
    this.#tip.replaceChildren(
      element("strong", "", (interval < 60 ? second : minute).format(times[i] * 1000)),
      ...points.map(({ line, value }) => element("p", "", ...this.#entry(line, value))),
    );
    const left = x > this.#plot.clientWidth / 2 ? x - this.#tip.offsetWidth - 10 : x + 10;
    this.#tip.style.left = `${Math.max(0, left)}px`;
  }

  /**
   * @param {Line} line
   * @param {number | undefined} value
   */
  #entry(line, value) {
    return [
      element("i", classOf(line)),
      element("span", "", `${line.name} `),
      element("b", "", value === undefined ? "–" : this.#scale.format(value)),
    ];
  }

  /** Writes the legend, with each line's last value, and the table. */
  #describe() {
    const [legend, rows] = [element("div", ""), element("tbody", "")];
    for (const line of this.#data.lines) {
      const button = element("button", "quiet", ...this.#entry(line, line.values.at(-1)));
      const ariaPressed = String(line.name === this.#only);
      legend.append(
        Object.assign(button, { type: "button", value: line.name, title: `Show only ${line.name}`, ariaPressed }),
      );
      const values = known(line);
      if (values.length === 0) continue;
      const figures = [Math.min(...values), values.reduce((a, b) => a + b) / values.length, Math.max(...values)];
      const name = Object.assign(element("th", "", line.name), { scope: "row" });
      rows.append(element("tr", "", name, ...figures.map((figure) => element("td", "", this.#scale.format(figure)))));
    }
    patchChildren(this.#legend, legend);
    patchChildren(this.#rows, rows);
  }
}
