// The live map: the level on a canvas, the vehicles and a link for each player above it, and the same players as a list.

import { element } from "../../../client/dom.js";
import { draw } from "../draw.js";
import { patchChildren } from "../patch.js";
import { listen } from "../stream.js";
import { roundUp } from "./axes.js";
import { find } from "./elements.js";
import { fetchLevel, paint } from "./level.js";
import { route } from "./server.js";
import { drawVehicles, placeMarker } from "./vehicles.js";
import { Viewport, ZOOM_STEP } from "./viewport.js";

/** @import { Level } from "./level.js" */
/** @import { Vehicle } from "./vehicles.js" */

/**
 * @typedef {{id: number, account: string, name: string, bot?: boolean, scope: number, x: number, y: number, z: number, yaw: number,
 *   dead?: boolean, vehicle?: number, seat?: number}} Player
 */

/** How many players the list names. The search finds the rest. */
const MAX_LISTED = 200;
/** The room that a name takes on the map, in pixels. One that would overlap another shows only under the pointer. */
const NAME = { height: 18, perCharacter: 7 };
/** The metres around the outermost players, when the map is fitted to them. */
const ROOM = 25;

const map = find("#map", HTMLElement);
const markers = find("#markers", HTMLElement);
const scope = find("#scope", HTMLSelectElement);
const search = find("#find", HTMLInputElement);
const people = find("#people", HTMLElement);

/** @type {Level} */
let level = { name: "", patches: [] };
/** The level that is shown or on its way. @type {string | undefined} */
let hash;
/** @type {Player[]} */
let players = [];
/** @type {Vehicle[]} */
let vehicles = [];
/** The id of the player whom the map follows, or 0. */
let followed = 0;
/** @type {Map<number, HTMLAnchorElement>} */
const marked = new Map();

let frame = 0;
const view = new Viewport(map, () => {
  if (frame === 0) frame = requestAnimationFrame(drawView);
});

function drawView() {
  frame = 0;
  paint(find("#map canvas", HTMLCanvasElement), level, view);
  for (const [name, value] of Object.entries({ "view-x": view.x, "view-y": view.y, scale: view.scale })) {
    markers.style.setProperty(`--${name}`, String(value));
  }
  const metres = roundUp(50 / view.scale);
  const ruler = find("#ruler", HTMLElement);
  ruler.textContent = metres < 1000 ? `${metres} m` : `${metres / 1000} km`;
  ruler.style.width = `${metres * view.scale}px`;
  spaceNames();
}

/** @param {{scope: number}} thing */
const isInScope = (thing) => scope.value === "" || String(thing.scope) === scope.value;
const inScope = () => players.filter(isInScope);

/** @param {Player} player */
const found = (player) => player.name.toLowerCase().includes(search.value.trim().toLowerCase());

/** @type {(player: Player, className: string, ...children: Node[]) => HTMLAnchorElement} */
const linkTo = (player, className, ...children) =>
  Object.assign(element("a", className, ...children, element("bdi", "", player.name)), {
    href: `/admin/players/${encodeURIComponent(player.account)}`,
  });

function drawMarkers() {
  const shown = new Map(inScope().map((player) => [player.id, player]));
  for (const [id, link] of marked) {
    // Ids start again when the server does.
    if (shown.get(id)?.account === link.dataset.account) continue;
    link.remove();
    marked.delete(id);
  }
  for (const player of shown.values()) {
    const link = marked.get(player.id) ?? linkTo(player, "marker", element("i", ""));
    placeMarker(link, player);
    link.classList.toggle("dead", player.dead === true);
    link.classList.toggle("seated", player.vehicle !== undefined);
    link.classList.toggle("bot", player.bot === true);
    link.classList.toggle("faint", !found(player));
    link.classList.toggle("followed", player.id === followed);
    if (marked.has(player.id)) continue;
    link.tabIndex = -1; // the list has the same links, in an order that stands still
    link.dataset.account = player.account;
    marked.set(player.id, link);
    markers.append(link);
  }
  spaceNames();
}

function spaceNames() {
  const taken = new Set();
  /** @param {Player} player */
  const rank = (player) => (player.id === followed ? 0 : 1 + Number(!found(player)) * 2 + Number(player.bot === true));
  for (const player of inScope().sort((a, b) => rank(a) - rank(b))) {
    const [x, y] = [player.x * view.scale, player.y * view.scale];
    const half = (player.name.length * NAME.perCharacter) / 2;
    const row = Math.round(y / NAME.height);
    const cells = [];
    for (let at = x - half; at < x + half + NAME.height; at += NAME.height) cells.push(Math.floor(at / NAME.height));
    const free = cells.every((cell) => [-1, 0, 1].every((near) => !taken.has(`${cell} ${row + near}`)));
    if (free) for (const cell of cells) taken.add(`${cell} ${row}`);
    marked.get(player.id)?.classList.toggle("nameless", !free);
  }
}

function drawList() {
  const all = inScope().filter(found);
  const rows = all
    .sort((a, b) => a.name.localeCompare(b.name))
    .slice(0, MAX_LISTED)
    .map(rowOf);
  patchChildren(people, element("ul", "", ...rows));
  find("#count", HTMLElement).textContent =
    rows.length < all.length ? `${rows.length} of ${all.length}` : String(all.length);
  find("#nobody", HTMLElement).hidden = all.length > 0;
}

/** @param {Player} player */
function stateOf(player) {
  if (player.dead) return " · dead";
  if (player.vehicle === undefined) return "";
  const label = vehicles.find(({ id }) => id === player.vehicle)?.label ?? "Vehicle";
  return ` · ${label}, ${player.seat === 1 ? "driving" : `seat ${player.seat}`}`;
}

/** @param {Player} player */
function rowOf(player) {
  const place =
    [player.x, player.y, player.z].map(Math.round).join(", ") + (player.scope ? ` in scope ${player.scope}` : "");
  const follow = Object.assign(element("button", "small", "Follow"), {
    type: "button",
    value: String(player.id),
    ariaLabel: `Follow ${player.name}`,
    ariaPressed: String(player.id === followed),
  });
  const row = element(
    "li",
    "",
    element("div", "", linkTo(player, ""), element("p", "hint", place + stateOf(player))),
    follow,
  );
  return Object.assign(row, { id: `player-${player.id}` });
}

function drawScopes() {
  const counts = new Map(scope.value ? [[Number(scope.value), 0]] : []);
  for (const player of players) counts.set(player.scope, (counts.get(player.scope) ?? 0) + 1);
  for (const vehicle of vehicles) counts.set(vehicle.scope, counts.get(vehicle.scope) ?? 0);
  const options = [...counts]
    .sort(([a], [b]) => a - b)
    .map(([number, count]) =>
      Object.assign(new Option(`Scope ${number} (${count})`, String(number)), { id: `scope-${number}` }),
    );
  patchChildren(scope, element("div", "", new Option("All scopes", ""), ...options));
}

function drawPlayers() {
  const target = inScope().find(({ id }) => id === followed);
  if (target) view.pan((view.x - target.x) * view.scale, (target.y - view.y) * view.scale);
  else followed = 0;
  drawScopes();
  drawVehicles(vehicles.filter(isInScope));
  drawMarkers();
  drawList();
}

/** Shows the players, and reports whether there are any. */
function fitPlayers() {
  const axes = [inScope().map(({ x }) => x), inScope().map(({ y }) => y)];
  if (axes[0].length === 0) return false;
  view.fit({ min: axes.map((all) => Math.min(...all) - ROOM), max: axes.map((all) => Math.max(...all) + ROOM) });
  return true;
}

function fitLevel() {
  if (level.extent) view.fit(level.extent);
  else if (!fitPlayers()) view.fit({ min: [-ROOM, -ROOM], max: [ROOM, ROOM] });
}

/** @param {{level: string, level_pages: number, players: Player[], vehicles?: Vehicle[]}} sample */
async function take(sample) {
  players = sample.players;
  vehicles = sample.vehicles ?? [];
  drawPlayers();
  if (sample.level === hash) return;
  hash = sample.level;
  const fetched = await fetchLevel(sample.level, sample.level_pages).catch(() => undefined);
  if (hash !== sample.level) return;
  if (fetched) level = fetched;
  else hash = undefined; // the next sample asks again
  find("#level-name", HTMLElement).textContent = fetched?.name ?? "The map did not load";
  if (view.moved) drawView();
  else fitLevel();
}

/** @type {(id: string, act: () => unknown) => void} */
const onClick = (id, act) => find(`#${id}`, HTMLElement).addEventListener("click", act);
/** @param {() => unknown} fit */
const leaveAnd = (fit) => () => {
  followed = 0;
  fit();
  drawPlayers();
};

onClick("zoom-in", () => view.zoom(ZOOM_STEP));
onClick("zoom-out", () => view.zoom(1 / ZOOM_STEP));
onClick("fit-level", leaveAnd(fitLevel));
onClick(
  "fit-players",
  leaveAnd(() => {
    view.moved = fitPlayers() || view.moved;
  }),
);
map.addEventListener("keydown", ({ key }) => {
  if (key === "0") leaveAnd(fitLevel)();
  else if (key.startsWith("Arrow")) followed = 0;
});
map.addEventListener("pointerdown", () => {
  followed = 0;
});
people.addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLButtonElement)) return;
  followed = Number(target.value) === followed ? 0 : Number(target.value);
  if (followed) view.zoom(Math.max(1, 6 / view.scale));
  drawPlayers();
  map.scrollIntoView({ block: "nearest" });
});
scope.addEventListener("change", drawPlayers);
search.addEventListener("input", drawPlayers);
new ResizeObserver(() => (view.moved ? drawView() : fitLevel())).observe(map);

listen(route("/admin/map/events"), {
  reach: (content) => draw(find("#reach", HTMLElement), content),
  positions: (data) => take(JSON.parse(data)),
});
