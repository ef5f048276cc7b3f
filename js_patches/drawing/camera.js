// Small grey pictures as observations. Each pixel is the mean of the area that it covers: a canvas that is scaled
// down only samples, so thin things would flicker. The camera takes the game's draw calls in a canvas's place.
import { WIDTH, HEIGHT } from "../boot/constants.js";
import { drawDino, spriteSheet } from "../sim/sprites.js";
import { drawCourse } from "./scene.js";

// Shares of a pixel are whole numbers out of this.
const WHOLE = 1 << 12;
// An odd size of picture can meet each sprite in hundreds of ways.
const MOST_STAMPED_PIXELS = 8_000_000;

/** For each of the picture's pixels along a span: its place, and the sprite's pixels in it as [index, share]. */
function spread(start, length, scale, limit) {
  const spans = [];
  for (let place = Math.max(0, Math.floor(start * scale)); place < Math.min(limit, (start + length) * scale); place++) {
    const from = Math.max(0, place / scale - start);
    const to = Math.min(length, (place + 1) / scale - start);
    const parts = [];
    for (let index = Math.floor(from); index < to; index++) {
      parts.push([index, scale * (Math.min(index + 1, to) - Math.max(index, from))]);
    }
    spans.push([place, parts]);
  }
  return spans;
}

/** A sprite scaled once, for one height and one offset within a pixel. It lists only the pixels that it covers. */
class Stamp {
  constructor(sourceX, sourceY, width, height, x, y, camera) {
    const { data, width: sheetWidth } = spriteSheet();
    const rows = spread(y, height, camera.height / HEIGHT, camera.height);
    const pixels = [];
    const starts = [0];
    for (const [column, across] of spread(x, width, camera.width / WIDTH, Infinity)) {
      for (const [row, down] of rows) {
        let cover = 0;
        let light = 0;
        for (const [line, tall] of down) {
          for (const [index, wide] of across) {
            const at = 4 * ((sourceY + line) * sheetWidth + sourceX + index);
            const share = (WHOLE * tall * wide * data[at + 3]) / 255;
            cover += share;
            light += share * data[at];
          }
        }
        if (cover >= 1) pixels.push(row * camera.width + column, Math.round(cover), light * (Math.round(cover) / cover));
      }
      starts.push(pixels.length);
    }
    // Column by column: each pixel's place, cover and light. `starts` says where each column begins.
    this.pixels = Int32Array.from(pixels);
    this.starts = Int32Array.from(starts);
  }
}

export class Camera {
  constructor(width, height) {
    this.width = width;
    this.height = height;
    this.stamps = new Map();
    this.stampedPixels = 0;
    this.globalAlpha = 1;
    this.target = null;
    this.at = 0;
    this.columns = width;
    this.cutAt = Infinity;
  }

  /** Write one byte a pixel. */
  shoot(target, at, course, dino) {
    this.target = target.fill(255, at, at + this.width * this.height);
    this.at = at;
    const columns = (Math.min(WIDTH, course.width) * this.width) / WIDTH;
    this.columns = Math.ceil(columns);
    // A canvas that ends inside one of our pixels needs stamps of sprites that are cut off there.
    this.cutAt = columns < this.columns ? course.width : Infinity;
    drawCourse(this, course);
    drawDino(this, dino, course.time);
  }

  /** `offset` is in shares of a picture's pixel, out of WIDTH. */
  stamp(sourceX, sourceY, width, height, offset, y) {
    // Two small keys are found far faster than one large one.
    const sprite = (sourceX << 18) | (sourceY << 10) | width;
    const place = ((y + 512) << 18) | (height << 10) | offset;
    const known = this.stamps.get(sprite)?.get(place);
    if (known !== undefined) return known;
    if (this.stampedPixels > MOST_STAMPED_PIXELS) [this.stamps, this.stampedPixels] = [new Map(), 0];
    const stamp = new Stamp(sourceX, sourceY, width, height, offset / this.width, y, this);
    this.stampedPixels += stamp.pixels.length / 3;
    this.stamps.set(sprite, (this.stamps.get(sprite) ?? new Map()).set(place, stamp));
    return stamp;
  }

  drawImage(image, sourceX, sourceY, width, height, x, y) {
    const { target, columns, globalAlpha } = this;
    const scaled = Math.round(x) * this.width;
    const first = Math.floor(scaled / WIDTH);
    const shown = Math.min(width, this.cutAt - Math.round(x));
    if (first >= columns || shown <= 0) return;
    const { pixels, starts } = this.stamp(sourceX, sourceY, shown, height, scaled - first * WIDTH, Math.round(y));
    const last = starts.length - 1;
    const end = starts[Math.min(last, columns - first)];
    const origin = this.at + first;
    const opacity = Math.round(256 * globalAlpha);
    for (let index = starts[Math.min(last, Math.max(0, -first))]; index < end; index += 3) {
      const at = origin + pixels[index];
      const under = target[at];
      target[at] = under + (((pixels[index + 2] - under * pixels[index + 1]) * opacity + 128 * WHOLE) >> 20);
    }
  }

  save() {}

  restore() {}
}
