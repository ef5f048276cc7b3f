// The `silhouette` observation: a coarse picture of what is dark on the canvas, and an afterimage of it.
// It covers the band between the score and the ground. Clouds, moon and stars are too light to show.
import { SILHOUETTE } from "../boot/constants.js";

export const { top: TOP, rows: ROWS, columns: COLUMNS, cell_width: CELL_WIDTH, cell_height: CELL_HEIGHT } = SILHOUETTE;
export const CELLS = ROWS * COLUMNS;
const { afterimage_ms: AFTERIMAGE_MS } = SILHOUETTE;
// Grey levels: the game's ink, and the lightest that counts at all.
const INK = 83;
const FAINTEST_GREY = 190;
const FAINTEST_AFTERIMAGE = 0.01;

/** What one pixel adds to its cell, so that a cell full of ink reads 1. */
export function inkOf(grey, alpha) {
  const darkness = Math.min(1, Math.max(0, (FAINTEST_GREY - grey) / (FAINTEST_GREY - INK)));
  return (darkness * alpha) / (255 * CELL_WIDTH * CELL_HEIGHT);
}

export class Silhouette {
  constructor() {
    // The picture row by row, then its afterimage.
    this.values = new Float32Array(2 * CELLS);
    this.time = -Infinity;
  }

  /** The afterimage is a moving average that lags by the same time on every display, so it shows speed. */
  look(time, ink) {
    const { values } = this;
    const kept = AFTERIMAGE_MS / (AFTERIMAGE_MS + time - this.time);
    for (let cell = 0; cell < CELLS; cell++) {
      const afterimage = kept * values[CELLS + cell] + (1 - kept) * ink[cell];
      values[CELLS + cell] = afterimage < FAINTEST_AFTERIMAGE ? 0 : afterimage;
    }
    values.set(ink);
    this.time = time;
    return values;
  }

  capture() {
    return { values: Array.from(this.values), time: this.time };
  }

  restore({ values, time }) {
    this.values.set(values);
    this.time = time;
  }
}

let reader = null;

/** Each cell's ink, read from the game's own canvas. Night and dark mode are styles of the page, and are not in it. */
export function inkOnCanvas({ canvas, dimensions }) {
  const [width, height] = [COLUMNS * CELL_WIDTH, ROWS * CELL_HEIGHT];
  reader ??= new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  reader.clearRect(0, 0, width, height);
  reader.drawImage(canvas, 0, -TOP, dimensions.width, dimensions.height);
  const { data } = reader.getImageData(0, 0, width, height);
  const ink = new Float32Array(CELLS);
  for (let y = 0, at = 0; y < height; y++) {
    const row = Math.floor(y / CELL_HEIGHT) * COLUMNS;
    for (let x = 0; x < width; x++, at += 4) {
      if (data[at + 3] > 0) ink[row + Math.floor(x / CELL_WIDTH)] += inkOf(data[at], data[at + 3]);
    }
  }
  return ink;
}
