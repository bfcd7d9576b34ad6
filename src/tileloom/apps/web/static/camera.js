// Which part of the world is in view. Coordinates reach 2^40, so nothing here or in its callers
// may use JavaScript's bit operators, which keep 32 bits.

import { clamp } from "./dom.js";

const LAST = 2 ** 40;
const EVERYWHERE = { x: -LAST, y: -LAST, w: 2 * LAST + 1, h: 2 * LAST + 1 };
const MAX_ZOOM = 8;
// The time, in milliseconds, in which a movement's remainder falls to a third.
const EASING = 70;
const COASTING = 190;

export class Camera {
  /** The tile at the middle of the view. A tile is `2 ** zoom` CSS pixels wide. */
  x = 0;
  y = 0;
  zoom = 4;
  width = 1;
  height = 1;
  bounds = EVERYWHERE;
  #minZoom = -8;
  #zooming = null;
  #sliding = null;

  constructor(onChange) {
    this.onChange = onChange;
  }

  get scale() {
    return 2 ** this.zoom;
  }

  get moving() {
    return Boolean(this.#zooming || this.#sliding);
  }

  /** Where the zoom is heading. */
  get goalZoom() {
    return this.#zooming?.goal ?? this.zoom;
  }

  /** The whole tiles in view that are on the map. */
  get window() {
    const { bounds } = this;
    const [left, top] = this.toWorld(0, 0).map(Math.floor);
    const [right, bottom] = this.toWorld(this.width, this.height).map(Math.ceil);
    const [x, y] = [Math.max(left, bounds.x), Math.max(top, bounds.y)];
    return { x, y, w: Math.min(right, bounds.x + bounds.w) - x, h: Math.min(bottom, bounds.y + bounds.h) - y };
  }

  toWorld(left, top) {
    return [this.x + (left - this.width / 2) / this.scale, this.y + (top - this.height / 2) / this.scale];
  }

  toScreen(x, y) {
    return [(x - this.x) * this.scale + this.width / 2, (y - this.y) * this.scale + this.height / 2];
  }

  isOnMap(x, y) {
    const { bounds } = this;
    return x >= bounds.x && y >= bounds.y && x < bounds.x + bounds.w && y < bounds.y + bounds.h;
  }

  confine(bounds, minZoom) {
    this.bounds = bounds ?? EVERYWHERE;
    // A bounded map shrinks to about 128 pixels and no further.
    const speck = Math.floor(Math.log2(128 / Math.max(this.bounds.w, this.bounds.h)));
    this.#minZoom = Math.max(minZoom, Math.min(speck, 0));
    this.#set(this.x, this.y, this.zoom);
  }

  jump(x, y, zoom = this.zoom) {
    this.stop();
    this.#set(x, y, zoom);
  }

  stop() {
    this.#zooming = this.#sliding = null;
  }

  pan(right, down) {
    this.#set(this.x + right / this.scale, this.y + down / this.scale, this.zoom);
  }

  /** Pan smoothly, on top of any slide under way. */
  slide(right, down, time = EASING) {
    const rest = this.#sliding ?? { right: 0, down: 0 };
    this.#sliding = { right: rest.right + right, down: rest.down + down, time };
    this.onChange();
  }

  /** Go on at a speed, in pixels a millisecond, and slow down. */
  coast(right, down) {
    this.slide(right * COASTING, down * COASTING, COASTING);
  }

  /** Zoom at once, keeping the point under a pixel where it is. */
  zoomAt(zoom, left, top) {
    const [x, y] = this.toWorld(left, top);
    const allowed = this.#allowed(zoom);
    const scale = 2 ** allowed;
    this.#set(x - (left - this.width / 2) / scale, y - (top - this.height / 2) / scale, allowed);
  }

  easeZoom(goal, left = this.width / 2, top = this.height / 2) {
    this.#zooming = { goal: this.#allowed(goal), left, top };
    this.onChange();
  }

  advance(milliseconds) {
    const instant = matchMedia("(prefers-reduced-motion: reduce)").matches;
    const share = (time, nearlyThere) => (instant || nearlyThere ? 1 : 1 - Math.exp(-milliseconds / time));
    if (this.#zooming) {
      const { goal, left, top } = this.#zooming;
      const done = share(EASING, Math.abs(goal - this.zoom) < 0.004);
      this.zoomAt(goal + (this.zoom - goal) * (1 - done), left, top);
      if (done === 1) this.#zooming = null;
    }
    if (this.#sliding) {
      const { right, down, time } = this.#sliding;
      const done = share(time, Math.hypot(right, down) < 1);
      this.pan(right * done, down * done);
      this.#sliding = done === 1 ? null : { right: right * (1 - done), down: down * (1 - done), time };
    }
  }

  #allowed(zoom) {
    return clamp(zoom, this.#minZoom, MAX_ZOOM);
  }

  #set(x, y, zoom) {
    const { bounds } = this;
    this.x = clamp(x, bounds.x, bounds.x + bounds.w);
    this.y = clamp(y, bounds.y, bounds.y + bounds.h);
    this.zoom = this.#allowed(zoom);
    this.onChange();
  }
}
