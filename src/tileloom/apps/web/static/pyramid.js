// Squares of the world at many zooms, fetched as they come into view.

export const SIDE = 256;

// Few enough that the server starts on nothing stale, and that a connection is left for the rest.
const AT_ONCE = 4;
const KEPT = 400;

const keyOf = ({ z, col, row }) => `${z}/${col}/${row}`;

/** The squares of zoom `z` that touch a rectangle of tiles, from the middle outwards. */
export function squaresOver({ x, y, w, h }, z) {
  const tiles = SIDE / 2 ** z;
  const squares = [];
  for (let row = Math.floor(y / tiles); row * tiles < y + h; row++) {
    for (let col = Math.floor(x / tiles); col * tiles < x + w; col++) squares.push({ z, col, row });
  }
  const away = ({ col, row }) => Math.hypot((col + 0.5) * tiles - x - w / 2, (row + 0.5) * tiles - y - h / 2);
  return squares.sort((a, b) => away(a) - away(b));
}

export class Pyramid {
  /** What has arrived, least recently wanted first. A square that failed has no `value`. */
  #held = new Map();
  #underWay = new Map();
  #wanted = new Map();

  /** `load(key, signal)` gives a square's value. `onSettled` hears of each, with any error. */
  constructor(load, onSettled) {
    this.load = load;
    this.onSettled = onSettled;
  }

  get(square) {
    return this.#held.get(keyOf(square));
  }

  /** Fetch these squares, in this order, and drop the requests for any others. */
  want(squares) {
    this.#wanted = new Map(squares.map((square) => [keyOf(square), square]));
    for (const [key, request] of this.#underWay) {
      if (!this.#wanted.has(key)) request.abort();
    }
    for (const key of this.#wanted.keys()) {
      const held = this.#held.get(key);
      if (this.#held.delete(key)) this.#held.set(key, held);
    }
    for (const [key, { value }] of this.#held) {
      if (this.#held.size <= Math.max(KEPT, 2 * squares.length)) break;
      value?.close?.();
      this.#held.delete(key);
    }
    this.#fetchMore();
  }

  /** Free the pictures' memory now; the garbage collector does not feel its weight. */
  close() {
    this.want([]);
    for (const { value } of this.#held.values()) value?.close?.();
    this.#held.clear();
  }

  #fetchMore() {
    for (const key of this.#wanted.keys()) {
      if (this.#underWay.size >= AT_ONCE) return;
      if (!this.#held.has(key) && !this.#underWay.has(key)) this.#fetch(key);
    }
  }

  async #fetch(key) {
    const request = new AbortController();
    this.#underWay.set(key, request);
    const [value, error] = await this.load(key, request.signal).then(
      (loaded) => [loaded],
      (failure) => [null, failure],
    );
    this.#underWay.delete(key);
    if (!request.signal.aborted) {
      this.#held.set(key, { value });
      this.onSettled(error);
    }
    this.#fetchMore();
  }
}
