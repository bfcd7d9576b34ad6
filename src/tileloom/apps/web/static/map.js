// The map on its canvas. Until a picture arrives, others of the same place stand in for it.

import { Camera } from "./camera.js";
import { clamp } from "./dom.js";
import { drawMarkers, markerZoom } from "./markers.js";
import { Pyramid, SIDE, squaresOver } from "./pyramid.js";
import { ask, askJson } from "./requests.js";

const FADE_MILLISECONDS = 140;
const COARSEST_STAND_IN = 6;

export class WorldMap {
  camera = new Camera(() => this.redraw());
  /** The tiles to outline, as `[x, y]`. */
  selected = null;
  hovered = null;
  #world = null;
  #source = null;
  #pictures = null;
  /** The pictures of earlier worlds, oldest first, which show until the new ones are in. */
  #stale = [];
  #markers = null;
  #frame = null;
  #drawnAt = 0;

  /** `onDraw` hears after each frame whether the view is complete. */
  constructor(canvas, { onDraw, onError }) {
    Object.assign(this, { canvas, onDraw, onError, pen: canvas.getContext("2d") });
    const measure = () => Object.assign(this.camera, { width: canvas.clientWidth, height: canvas.clientHeight });
    measure();
    new ResizeObserver(() => {
      measure();
      this.#draw(performance.now());
    }).observe(canvas);
  }

  /** The zoom of the pictures in view. Past the art's own, its pixels are enlarged. */
  get level() {
    return this.#levelAt(this.camera.zoom);
  }

  show(world, overlays, { afresh = false } = {}) {
    const query = { world: world.id, overlay: world.overlays.filter((name) => overlays.has(name)) };
    const settled = (error) => {
      if (error) this.onError(error);
      this.redraw();
    };
    this.#world = world;
    this.camera.confine(world.bounds, world.zooms.min);
    if (afresh || JSON.stringify(query) !== this.#source) {
      this.#source = JSON.stringify(query);
      this.#pictures?.want([]);
      if (this.#pictures) this.#stale.push(this.#pictures);
      if (this.#stale.length > 4) this.#stale.splice(1, 1)[0].close();
      const load = async (key, signal) => (await ask(`tiles/${key}.png`, query, { signal })).blob();
      this.#pictures = new Pyramid((...request) => load(...request).then(createImageBitmap), settled);
    }
    const loadMarkers = (key, signal) => askJson(`view/markers/${key}`, { world: world.id }, { signal });
    this.#markers?.close();
    this.#markers = world.markers && overlays.has("markers") ? new Pyramid(loadMarkers, settled) : null;
  }

  redraw() {
    this.#frame ??= requestAnimationFrame((now) => {
      this.camera.advance(clamp(now - this.#drawnAt, 1, 50));
      this.#frame = null;
      this.#draw(now);
    });
  }

  #levelAt(zoom) {
    return clamp(Math.round(zoom), this.#world.zooms.min, this.#world.zooms.art);
  }

  #draw(now) {
    if (!this.#world) return;
    const { camera, canvas, pen } = this;
    this.#drawnAt = now;
    const [width, height] = [camera.width, camera.height].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    pen.resetTransform();
    pen.clearRect(0, 0, width, height);

    const squares = squaresOver(camera.window, this.level);
    const fading = squares.filter((square) => this.#drawSquare(square, now)).length > 0;
    const arrived = squares.every((square) => this.#pictures.get(square));
    if (arrived && !fading) for (const pyramid of this.#stale.splice(0)) pyramid.close();
    this.#fetch(squares, arrived);

    pen.scale(devicePixelRatio, devicePixelRatio);
    const marked = this.#drawMarkers(arrived);
    this.#outline(this.hovered, "#ffffff99");
    this.#outline(this.selected, "#ffe29a");
    if (fading || camera.moving) this.redraw();
    this.onDraw(arrived && marked && !fading && !camera.moving);
  }

  #fetch(squares, arrived) {
    const { camera, level } = this;
    // The levels that a quick zoom only passes through are not worth starting.
    if (this.#levelAt(camera.goalZoom) !== level) return this.#pictures.want([]);
    if (!arrived || camera.moving) return this.#pictures.want(squares);
    // With nothing else to do, get stand-ins for the next pan or zoom out.
    this.#pictures.want([...squares, ...squaresOver(camera.window, this.#levelAt(level - 2))]);
  }

  /** Return whether the square is still fading in. */
  #drawSquare(square, now) {
    const { value, since } = this.#pictures.get(square) ?? {};
    const opacity = value ? clamp((now - since) / FADE_MILLISECONDS, 0, 1) : 0;
    if (opacity < 1) {
      for (const pyramid of this.#stale) this.#drawStandIns(pyramid, square, 0);
      this.#drawStandIns(this.#pictures, square, 1);
    }
    if (value) this.#paint(value, square, square, opacity);
    return Boolean(value) && opacity < 1;
  }

  /** The nearest coarser picture from `nearest` levels up, and any finer ones over it. */
  #drawStandIns(pyramid, square, nearest) {
    const { z, col, row } = square;
    for (let up = nearest; up <= COARSEST_STAND_IN; up++) {
      const coarser = { z: z - up, col: Math.floor(col / 2 ** up), row: Math.floor(row / 2 ** up) };
      const picture = pyramid.get(coarser)?.value;
      if (!picture) continue;
      this.#paint(picture, coarser, square);
      if (up === 0) return;
      break;
    }
    for (const across of [8, 4, 2]) {
      for (let n = 0; n < across * across; n++) {
        const finer = { z: z + Math.log2(across), col: col * across + (n % across), row: row * across + Math.floor(n / across) };
        const picture = pyramid.get(finer)?.value;
        if (picture) this.#paint(picture, finer, finer);
      }
    }
  }

  /** Draw the part of the picture of `whole` that shows the square `part`. */
  #paint(picture, whole, part, opacity = 1) {
    const { camera, pen } = this;
    const tiles = SIDE / 2 ** part.z;
    // Edges fall on whole pixels, or hairlines would show between the pictures.
    const corner = (offset) =>
      camera.toScreen((part.col + offset) * tiles, (part.row + offset) * tiles).map((at) => Math.round(at * devicePixelRatio));
    const [[left, top], [right, bottom]] = [corner(0), corner(1)];
    const side = SIDE / 2 ** (part.z - whole.z);
    // Hard pixels at a small, uneven enlargement would shimmer.
    const enlargement = 2 ** (camera.zoom - whole.z) * devicePixelRatio;
    pen.imageSmoothingEnabled = whole.z < this.level || (enlargement < 2 && enlargement !== 1);
    pen.globalAlpha = opacity;
    const from = [part.col * side - whole.col * SIDE, part.row * side - whole.row * SIDE];
    pen.drawImage(picture, ...from, side, side, left, top, right - left, bottom - top);
    pen.globalAlpha = 1;
  }

  /** Return whether all are in. They wait for the pictures, whose plans they share. */
  #drawMarkers(picturesArrived) {
    if (!this.#markers) return true;
    const squares = squaresOver(this.camera.window, markerZoom(this.level));
    if (picturesArrived) this.#markers.want(squares);
    const held = squares.map((square) => this.#markers.get(square));
    drawMarkers(this.pen, this.camera, held.flatMap((each) => each?.value ?? []));
    return held.every(Boolean);
  }

  #outline(tile, colour) {
    const { camera, pen } = this;
    if (!tile || (tile === this.hovered && camera.zoom < 3)) return;
    const [left, top] = camera.toScreen(tile[0] + 0.5, tile[1] + 0.5);
    const side = Math.max(camera.scale, 8) + 2;
    pen.beginPath();
    pen.roundRect(left - side / 2, top - side / 2, side, side, 2);
    for (const [strokeStyle, lineWidth] of [["#171c2499", 4], [colour, 2]]) {
      Object.assign(pen, { strokeStyle, lineWidth }).stroke();
    }
  }
}
