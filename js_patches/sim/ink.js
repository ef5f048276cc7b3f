// A silhouette's cells from the game's draw calls. Drawing on a canvas and reading it back takes a hundred times longer.
import { CELL_HEIGHT, CELL_WIDTH, CELLS, COLUMNS, inkOf, ROWS, TOP } from "../player/silhouette.js";
import { drawDino, drawingOn, spriteSheet } from "./sprites.js";

/** Takes draw calls in a canvas's place. */
class InkMeter {
  constructor({ data, width, height }) {
    this.ink = new Float32Array(CELLS);
    this.globalAlpha = 1;
    // A summed-area table of the sheet: the ink above and to the left of each corner.
    const stride = (this.stride = width + 1);
    const sums = (this.sums = new Float64Array(stride * (height + 1)));
    for (let y = 0, at = 0; y < height; y++) {
      for (let x = 0, line = 0; x < width; x++, at += 4) {
        // Whole multiples of a power of two add up exactly, so a blank area sums to zero.
        line += Math.round(inkOf(data[at], data[at + 3]) * 2 ** 24) / 2 ** 24;
        sums[(y + 1) * stride + x + 1] = sums[y * stride + x + 1] + line;
      }
    }
  }

  drawImage(image, sourceX, sourceY, width, height, x, y) {
    const { ink, sums, stride } = this;
    const firstColumn = Math.max(0, Math.floor(x / CELL_WIDTH));
    const endColumn = Math.min(COLUMNS, Math.ceil((x + width) / CELL_WIDTH));
    const endRow = Math.min(ROWS, Math.ceil((y + height - TOP) / CELL_HEIGHT));
    for (let row = Math.max(0, Math.floor((y - TOP) / CELL_HEIGHT)); row < endRow; row++) {
      const above = (sourceY + Math.max(0, TOP + row * CELL_HEIGHT - y)) * stride + sourceX;
      const below = (sourceY + Math.min(height, TOP + (row + 1) * CELL_HEIGHT - y)) * stride + sourceX;
      for (let column = firstColumn; column < endColumn; column++) {
        const left = Math.max(0, column * CELL_WIDTH - x);
        const right = Math.min(width, (column + 1) * CELL_WIDTH - x);
        ink[row * COLUMNS + column] += sums[below + right] - sums[below + left] - sums[above + right] + sums[above + left];
      }
    }
  }

  save() {}

  restore() {}
}

let meter = null;

/** The result holds until the next call. Only dinos and obstacles are dark inside the band. */
export function inkOfSprites({ horizon, time }, dino) {
  meter ??= new InkMeter(spriteSheet());
  meter.ink.fill(0);
  drawingOn(meter, () => {
    for (const obstacle of horizon.obstacles) obstacle.draw();
  });
  drawDino(meter, dino, time);
  return meter.ink;
}
