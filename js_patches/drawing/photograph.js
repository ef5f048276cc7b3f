// Full-size pictures of games for people to look at, with the score and the night's inversion.
import { WIDTH, HEIGHT } from "../boot/constants.js";
import { drawDino } from "../sim/sprites.js";
import { drawCourse, drawScore } from "./scene.js";

let context = null;

/** One byte a pixel. The game's artwork is grey, so one channel holds all of it. */
export function photographAll(flocks) {
  context ??= new OffscreenCanvas(WIDTH, HEIGHT).getContext("2d", { alpha: false, willReadFrequently: true });
  context.fillStyle = "#fff";
  const pictures = new Uint8Array(flocks.length * WIDTH * HEIGHT);
  let at = 0;
  for (const { course, dinos, cap } of flocks) {
    context.fillRect(0, 0, WIDTH, HEIGHT);
    drawCourse(context, course);
    if (course.width < WIDTH) context.fillRect(course.width, 0, WIDTH, HEIGHT);
    drawDino(context, dinos[0], course.time);
    drawScore(context, WIDTH, Math.min(course.score, cap));
    const { data } = context.getImageData(0, 0, WIDTH, HEIGHT);
    const inversion = course.scenery.night ? 255 : 0;
    for (let from = 0; from < data.length; from += 4) pictures[at++] = data[from] ^ inversion;
  }
  return pictures;
}
