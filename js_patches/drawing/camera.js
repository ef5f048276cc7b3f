// Small grey pictures as observations. Each pixel is the mean of the area that it covers: a canvas that is scaled
// down only samples, so thin things would flicker. The camera takes the game's draw calls in a canvas's place.
import { WIDTH, HEIGHT } from "../boot/constants.js";
import { drawCourse, drawDino } from "./scene.js";

function pixelsOf(image) {
  const { naturalWidth: width, naturalHeight: height } = image;
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  context.drawImage(image, 0, 0);
  return context.getImageData(0, 0, width, height);
}

/** A sprite at one height, in the rows of the small picture: running sums, left to right, of cover and of light. */
class Strip {
  constructor({ data, width: sheetWidth }, sourceX, sourceY, width, height, y, camera) {
    const { across, down } = camera;
    this.top = Math.max(0, Math.floor(y / down));
    this.rows = Math.max(0, Math.min(camera.height, Math.ceil((y + height) / down)) - this.top);
    // Column by column, with one to spare for reading between two of them.
    const sums = (this.sums = new Float32Array(2 * this.rows * (width + 2)));
    for (let row = 0; row < this.rows; row++) {
      const above = Math.max(0, (this.top + row) * down - y);
      const below = Math.min(height, (this.top + row + 1) * down - y);
      let cover = 0;
      let light = 0;
      for (let x = 0; x < width; x++) {
        for (let line = Math.floor(above); line < below; line++) {
          const at = 4 * ((sourceY + line) * sheetWidth + sourceX + x);
          const share = (Math.min(line + 1, below) - Math.max(line, above)) / (across * down);
          cover += (share * data[at + 3]) / 255;
          light += (share * data[at + 3] * data[at]) / 255;
        }
        sums[2 * ((x + 1) * this.rows + row)] = cover;
        sums[2 * ((x + 1) * this.rows + row) + 1] = light;
      }
    }
  }
}

export class Camera {
  constructor(width, height) {
    this.width = width;
    this.height = height;
    // The game's pixels to one of ours.
    this.across = WIDTH / width;
    this.down = HEIGHT / height;
    this.sheet = null;
    this.strips = new Map();
    this.globalAlpha = 1;
    this.picture = null;
    this.rightEdge = WIDTH;
  }

  /** Write one byte a pixel. */
  shoot(target, at, course, dino) {
    this.picture = target.subarray(at, at + this.width * this.height).fill(255);
    this.rightEdge = Math.min(WIDTH, course.width);
    drawCourse(this, course);
    drawDino(this, dino, course.time);
  }

  strip(image, sourceX, sourceY, width, height, y) {
    const key = (((sourceX * 256 + sourceY) * 1024 + width) * 256 + height) * 1024 + y + 512;
    let strip = this.strips.get(key);
    if (strip === undefined) {
      this.sheet ??= pixelsOf(image);
      this.strips.set(key, (strip = new Strip(this.sheet, sourceX, sourceY, width, height, y, this)));
    }
    return strip;
  }

  /** At a pixel ratio of 1, the game draws from one sheet and at the sprites' own size. */
  drawImage(image, sourceX, sourceY, width, height, x, y) {
    const { top, rows, sums } = this.strip(image, sourceX, sourceY, width, height, y);
    const { picture, across, globalAlpha, width: columns } = this;
    const end = Math.min(width, this.rightEdge - x);
    for (let column = Math.max(0, Math.floor(x / across)); column < columns; column++) {
      const left = Math.max(0, column * across - x);
      if (left >= end) break;
      const right = Math.min(end, Math.max(0, (column + 1) * across - x));
      const next = 2 * rows;
      const intoLeft = left - (left | 0);
      const intoRight = right - (right | 0);
      let from = next * (left | 0);
      let to = next * (right | 0);
      for (let at = top * columns + column, row = 0; row < rows; row++, at += columns, from += 2, to += 2) {
        const cover = between(sums, to, next, intoRight) - between(sums, from, next, intoLeft);
        if (cover === 0) continue;
        const light = between(sums, to + 1, next, intoRight) - between(sums, from + 1, next, intoLeft);
        picture[at] = picture[at] * (1 - globalAlpha * cover) + globalAlpha * light + 0.5;
      }
    }
  }

  save() {}

  restore() {}
}

function between(sums, at, next, share) {
  return share === 0 ? sums[at] : sums[at] + share * (sums[at + next] - sums[at]);
}
