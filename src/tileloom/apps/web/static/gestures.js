// Mouse, touch and trackpad.

import { clamp } from "./dom.js";

const CLICK_PIXELS = 5;
// A release flings the map at its speed over this many milliseconds.
const FLING_WINDOW = 80;
const WHEEL_PIXELS_A_ZOOM = 200;
const PINCH_PIXELS_A_ZOOM = 70;
const PIXELS_A_LINE = 33;

/** `onClick` and `onHover` get a point of the world; `onHover` gets null as the pointer leaves. */
export function followGestures(canvas, camera, { onClick, onHover }) {
  const pointers = new Map();
  let travelled = 0;
  let moves = [];

  /** The pointers' middle, and how far they lie from it. */
  function grip() {
    const points = [...pointers.values()];
    const [left, top] = [0, 1].map((axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length);
    return { left, top, spread: Math.hypot(points[0][0] - left, points[0][1] - top) };
  }

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button === 2) return;
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
    travelled = pointers.size > 1 ? Infinity : 0;
    moves = [];
    camera.stop();
  });

  canvas.addEventListener("pointermove", (event) => {
    if (!pointers.has(event.pointerId)) return onHover(camera.toWorld(event.offsetX, event.offsetY));
    const before = grip();
    pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
    const after = grip();
    const [right, down] = [before.left - after.left, before.top - after.top];
    camera.pan(right, down);
    if (before.spread && after.spread) {
      camera.zoomAt(camera.zoom + Math.log2(after.spread / before.spread), after.left, after.top);
    } else {
      moves.push({ right, down, time: event.timeStamp });
    }
    travelled += Math.hypot(right, down);
    canvas.classList.toggle("dragged", travelled > CLICK_PIXELS);
  });

  function release(event) {
    if (!pointers.delete(event.pointerId) || pointers.size) return;
    canvas.classList.remove("dragged");
    if (event.type === "pointercancel") return;
    if (travelled <= CLICK_PIXELS) return onClick(camera.toWorld(event.offsetX, event.offsetY));
    const recent = moves.filter((move) => event.timeStamp - move.time < FLING_WINDOW);
    const speed = (axis) => recent.reduce((sum, move) => sum + move[axis], 0) / FLING_WINDOW;
    camera.coast(speed("right"), speed("down"));
  }
  canvas.addEventListener("pointerup", release);
  canvas.addEventListener("pointercancel", release);
  canvas.addEventListener("pointerleave", () => onHover(null));

  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? PIXELS_A_LINE : 1);
      // Browsers report a pinch on a trackpad as the wheel with Ctrl held.
      const step = pixels / (event.ctrlKey ? PINCH_PIXELS_A_ZOOM : WHEEL_PIXELS_A_ZOOM);
      camera.easeZoom(camera.goalZoom - clamp(step, -1, 1), event.offsetX, event.offsetY);
    },
    { passive: false },
  );
}
