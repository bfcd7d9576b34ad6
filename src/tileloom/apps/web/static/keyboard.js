// Keys for the map. They rest while the user types, or works a control that has a use for them.

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ARROW_PIXELS = 96;

/** `actions` are further functions, by their key in lower case. */
export function followKeys(camera, actions) {
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (target.matches("input:not([type=checkbox]), select, textarea")) return;
    if (!target.matches("canvas, body") && key === "Enter") return;
    if (key in ARROWS) {
      const pixels = event.shiftKey ? camera.scale : ARROW_PIXELS;
      camera.slide(...ARROWS[key].map((direction) => direction * pixels));
    } else if (key.toLowerCase() in actions) {
      actions[key.toLowerCase()]();
    } else {
      return;
    }
    if (key !== "Escape") event.preventDefault();
  });
}
