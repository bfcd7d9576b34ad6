// The menu of downloads: the recipe as it is set, and the view as a picture or a map.

import { element, find } from "./dom.js";
import { ask } from "./requests.js";

const EDITORS = { tmx: "Tiled", tmj: "Tiled, as JSON", ldtk: "LDtk", tscn: "Godot", npz: "NumPy" };

/** `current()` gives the file's name and the query that describes the view. */
export function offerDownloads(formats, current, onError) {
  const menu = find("#downloads");

  async function download(path, suffix, extra) {
    menu.hidePopover();
    const { name, query } = await current();
    const file = await (await ask(`view/${path}`, { ...query, ...extra })).blob();
    const href = URL.createObjectURL(file);
    element("a", { href, download: name + suffix }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  const item = (label, path, suffix, extra) =>
    element("button", { onclick: () => download(path, suffix, extra).catch(onError) }, label, element("small", {}, suffix));
  menu.replaceChildren(
    item("Recipe, with your changes", "recipe.toml", ".toml"),
    item("Picture of this view", "picture.png", ".png"),
    element("h3", {}, "Export this view"),
    ...formats.map((format) => item(EDITORS[format] ?? format, "export.zip", `.${format}.zip`, { format })),
  );
}
