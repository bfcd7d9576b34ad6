// The card that explains a tile.

import { element, find } from "./dom.js";
import { askJson } from "./requests.js";

let latest = new AbortController();

/** Explain `tile`, or hide the card if it is null. */
export async function inspect(world, tile, onClose) {
  const card = find("#inspector");
  latest.abort();
  const { signal } = (latest = new AbortController());
  card.hidden ||= !tile;
  if (!tile) return;
  const [x, y] = tile;
  const { summary, stages, fields, art } = await askJson("explain", { world: world.id, x, y }, { signal });
  const table = (className, rows) =>
    element("dl", { className }, rows.map(([name, text]) => [element("dt", {}, name), element("dd", {}, text)]));
  const steps = Object.entries(stages)
    .filter(([, text]) => text !== "no change")
    .map(([name, text]) => [name, text.replaceAll("->", "→").replaceAll("; ", "\n")]);
  const numbers = Object.entries(fields).map(([name, value]) => [name, value?.toFixed(3) ?? "none"]);
  card.replaceChildren(
    element("button", { className: "icon", "aria-label": "Close", onclick: onClose }, "×"),
    element("h2", {}, summary),
    element("p", {}, `Tile ${x}, ${y}`),
    element("h3", {}, "Stages"),
    table("", steps),
    ...(numbers.length ? [element("h3", {}, "Fields"), table("numbers", numbers)] : []),
    element("h3", {}, "Art"),
    element("pre", {}, art.join("\n")),
  );
  card.hidden = false;
}
