// How fast obstacles are seen to move. The game rounds each frame's motion down to whole pixels, so on a fast
// display that can be as little as half of its own speed.
import { nextObstacle } from "./observe.js";

const MEMORY_MS = 70;
const MS_A_SIXTIETH = 1000 / 60;

/** A moving average over the next obstacle in view, in pixels a sixtieth of a second. 0 until one has moved. */
export class Speedometer {
  constructor() {
    this.speed = 0;
    this.pixels = 0;
    this.milliseconds = 0;
    this.obstacle = null;
    this.x = 0;
    this.time = 0;
  }

  /** Call once after each display frame. */
  note(obstacles, dinoX, width, time) {
    const next = nextObstacle(obstacles, dinoX, width);
    if (next !== null && next === this.obstacle && time > this.time) {
      const kept = Math.max(0, 1 - (time - this.time) / MEMORY_MS);
      this.pixels = kept * this.pixels + (this.x - next.xPos);
      this.milliseconds = kept * this.milliseconds + (time - this.time);
      this.speed = (MS_A_SIXTIETH * this.pixels) / this.milliseconds;
    }
    this.obstacle = next;
    if (next !== null) this.x = next.xPos;
    this.time = time;
  }
}
