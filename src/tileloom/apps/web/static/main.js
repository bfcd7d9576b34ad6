// The viewer: it holds what the user has chosen, and keeps map, panel and address in step with it.

import { parsePoint, readAddress, writeAddress } from "./address.js";
import { element, find } from "./dom.js";
import { offerDownloads } from "./downloads.js";
import { followGestures } from "./gestures.js";
import { inspect } from "./inspector.js";
import { followKeys } from "./keyboard.js";
import { WorldMap } from "./map.js";
import { controlsOf, followTabs, showControls, showLegend, showRunning } from "./panel.js";
import { report, showProgress, showReadouts } from "./readouts.js";
import { Refusal, askJson, openWorld } from "./requests.js";

const POLL_MILLISECONDS = 400;
const SETTLE_MILLISECONDS = 150;
const NOTICE_MILLISECONDS = 8000;
const GONE = 410;

const canvas = find("canvas");
const map = new WorldMap(canvas, { onDraw, onError });
const { camera } = map;
const choices = await askJson("view/choices");
let { settings, overlays } = readAddress();
/** The server's description of the world in view. */
let world = null;
/** The request for the next one, while it is under way. */
let opening = null;
/** What to do once a world has opened. It outlives a request that fails or is overtaken. */
const due = new Set();
const timers = {};

function later(name, milliseconds, action) {
  clearTimeout(timers[name]);
  timers[name] = setTimeout(action, milliseconds);
}

function onDraw(share) {
  showProgress(opening ? 0 : share);
  const isPreview = world.zooms.preview && map.level < 0;
  const dormant = { biomes: false, markers: map.level < world.furthest_markers };
  find("#preview").hidden = !isPreview;
  for (const button of find("#overlays").children) {
    button.classList.toggle("dormant", dormant[button.textContent] ?? isPreview);
  }
  showReadouts(camera, map.hovered);
  later("address", SETTLE_MILLISECONDS, () =>
    writeAddress({ settings, overlays, at: [camera.x, camera.y], zoom: camera.zoom, tile: map.selected }),
  );
}

function onError(error) {
  if (error.status === GONE) return opening || open("pictures");
  // A request that was dropped needs no word, and `watch` tells of a lost connection.
  if (!(error instanceof Refusal)) return;
  report("request", error.message);
  later("notice", NOTICE_MILLISECONDS, () => report("request", null));
}

function beginOpening() {
  clearTimeout(timers.open);
  opening?.abort();
  opening = new AbortController();
  showProgress(0);
  showChoice();
  return opening.signal;
}

/** Wait for a slider to rest first. */
function openSoon() {
  beginOpening();
  later("open", SETTLE_MILLISECONDS, open);
}

/** Show the world of the present settings, and renew `parts`: controls, pictures or view. */
async function open(...parts) {
  for (const part of parts) due.add(part);
  const signal = beginOpening();
  try {
    const opened = await openWorld(settings, signal);
    const start = due.has("view") && (await askJson("view/start", { world: opened.id }, { signal }));
    world = opened;
    settings.seed ??= world.seed;
    showWorld();
    if (start) frame(start);
    select(map.selected);
    due.clear();
    report("settings", null);
  } catch (error) {
    if (signal.aborted) return;
    if (!(error instanceof Refusal || error instanceof TypeError)) throw error;
    if (error instanceof Refusal) report("settings", error.message);
    showProgress(1);
  }
  opening = null;
}

function showChoice() {
  const count = Object.keys(settings.changes).length + settings.off.length;
  Object.assign(find("#reset"), { hidden: !count, textContent: `Reset ${count} ${count > 1 ? "changes" : "change"}` });
  find("#preset").value = settings.preset ?? "";
  if (document.activeElement !== find("#seed")) find("#seed").value = settings.seed ?? "";
}

function showWorld() {
  document.title = `${settings.preset ?? choices.title}, seed ${world.seed} · Tileloom`;
  find("#description").textContent = world.description;
  if (due.has("controls")) showControls(world, settings, openSoon);
  showChoice();
  showRunning(world);
  showLegend(world);
  const names = [...world.overlays, ...(world.markers ? ["markers"] : [])];
  find("#overlays").replaceChildren(...names.map(overlayButton));
  map.show(world, overlays, { afresh: due.has("pictures") });
}

function overlayButton(name, index) {
  const onclick = () => {
    if (!overlays.delete(name)) overlays.add(name);
    button.ariaPressed = overlays.has(name);
    map.show(world, overlays);
  };
  const button = element("button", { onclick, title: `Key ${index + 1}`, "aria-pressed": overlays.has(name) }, name);
  return button;
}

/** Fit a bounded map in the view. An endless one starts at the art's own size. */
function frame({ x, y, w, h }) {
  const fit = Math.log2(Math.min(camera.width / w, camera.height / h) * 0.86);
  camera.jump(x + w / 2, y + h / 2, world.bounds ? Math.min(fit, 6) : Math.min(world.zooms.art, 5));
}

function select(point) {
  map.selected = point && camera.isOnMap(...point) ? point.map(Math.floor) : null;
  map.redraw();
  inspect(world, map.selected, () => select(null)).catch(onError);
}

function chooseSeed(seed) {
  settings.seed = seed;
  map.selected = null;
  // Close up, the same spot of another world is as likely as not open sea.
  open(...(world && (world.bounds || map.level < 0) ? [] : ["view"]));
}

function followAddress() {
  const address = readAddress();
  clearTimeout(timers.address);
  ({ settings, overlays } = address);
  map.selected = address.tile;
  camera.confine(null, -Infinity);
  if (address.at) camera.jump(...address.at, address.zoom);
  return open("controls", ...(address.at ? [] : ["view"]));
}

/** After a save, the file wins: a change stays only if the recipe's own value is as it was. */
async function reload() {
  if (world && settings.preset === null) {
    const saved = await openWorld({});
    const [before, after] = [world, saved].map(controlsOf);
    const own = (controls, path) => JSON.stringify(controls.get(path)?.value);
    for (const path of Object.keys(settings.changes)) {
      if (own(before, path) !== own(after, path)) delete settings.changes[path];
    }
    settings.off = settings.off.filter((name) => saved.stages.some((stage) => stage.label === name));
    if (saved.seed !== world.recipe_seed) settings.seed = saved.seed;
  }
  await open("controls", "pictures");
}

/** Ask the server, for as long as the page is open, whether the recipe has been saved. */
async function watch(known) {
  try {
    const { revision, mistake } = await askJson("view/status");
    report("connection", null);
    report("file", settings.preset === null ? mistake : null);
    if (known === undefined) await followAddress();
    else if (revision !== known) await reload();
    setTimeout(watch, POLL_MILLISECONDS, revision);
  } catch (error) {
    if (!(error instanceof Refusal || error instanceof TypeError)) throw error;
    report("connection", "Run tileloom view again, on the same port, and this page will carry on.");
    setTimeout(watch, 5 * POLL_MILLISECONDS, known && "lost");
  }
}

/** A download's name, and the view that it is of. It waits, or a change made a moment ago would be missing. */
async function describeView() {
  while (opening) await new Promise(requestAnimationFrame);
  return {
    name: `${(settings.preset ?? choices.title).replace(/\.\w+$/, "")}-${world.seed}`,
    world: world.id,
    window: camera.window,
    z: map.level,
    overlay: world.overlays.filter((name) => overlays.has(name)),
  };
}

const presets = Object.keys(choices.presets).filter((name) => name !== choices.title);
find("#preset").append(
  new Option(choices.title, ""),
  element("optgroup", { label: "Presets" }, presets.map((name) => element("option", { title: choices.presets[name] }, name))),
);
find("#preset").onchange = (event) => {
  settings = { preset: event.target.value || null, seed: settings.seed, off: [], changes: {} };
  map.selected = null;
  open("controls", "view");
};
find("#seed").onchange = (event) => chooseSeed(event.target.value.trim() || null);
find("#dice").onclick = () => chooseSeed(String(Math.floor(Math.random() * 1e9)));
find("#reset").onclick = () => {
  settings = { ...settings, off: [], changes: {} };
  open("controls");
};
find("#fold").onclick = () => find("#panel").toggleAttribute("hidden");
find("#zoom-in").onclick = () => camera.easeZoom(Math.floor(camera.goalZoom + 1.25));
find("#zoom-out").onclick = () => camera.easeZoom(Math.ceil(camera.goalZoom - 1.25));
find("#home").onclick = () => open("view");
find("#position").onfocus = (event) => event.target.select();
find("#position").onkeydown = ({ key, target }) => {
  const point = parsePoint(target.value.trim().replace(/[\s,;]+/, ","));
  target.ariaInvalid = key === "Enter" && !point;
  if (key === "Enter" && point) camera.jump(...point.map((at) => at + 0.5));
  if (key === "Escape" || (key === "Enter" && point)) canvas.focus();
};
addEventListener("hashchange", followAddress);

followTabs();
followGestures(canvas, camera, {
  onClick: (point) => world && select(point),
  onHover: (point) => {
    map.hovered = point && camera.isOnMap(...point) ? point.map(Math.floor) : null;
    map.redraw();
  },
});
const press = (selector) => () => find(selector)?.click();
followKeys(camera, {
  "+": press("#zoom-in"),
  "=": press("#zoom-in"),
  "-": press("#zoom-out"),
  "?": () => find("#keys").togglePopover(),
  h: press("#home"),
  n: press("#dice"),
  p: press("#fold"),
  g: () => find("#position").focus(),
  enter: () => world && select([camera.x, camera.y]),
  escape: () => select(null),
  ...Object.fromEntries([1, 2, 3, 4, 5].map((digit) => [digit, press(`#overlays > :nth-child(${digit})`)])),
});
offerDownloads(choices.exports, describeView, onError);
watch();
