// Frames of a playback, for an animation.
import { wallClock, SLICE_MS } from "../boot/clock.js";
import { HEIGHT } from "../boot/constants.js";
import { Playback } from "../drawing/playback.js";
import { drawStage } from "../drawing/stage.js";

let playback = null;
let context = null;

export function loadFilm({ groups, course, cap }) {
  playback = new Playback(groups, course, cap);
  context = new OffscreenCanvas(playback.course.width, HEIGHT).getContext("2d", {
    alpha: false,
    willReadFrequently: true,
  });
  return { size: [playback.course.width, HEIGHT] };
}

/** The picture at a moment of game time, as RGBA bytes. A far moment takes several requests to reach. */
export function film({ milliseconds }) {
  const deadline = wallClock() + SLICE_MS;
  while (!playback.over && playback.course.time < milliseconds) {
    if (wallClock() > deadline) return {};
    playback.seek(Math.min(milliseconds, playback.course.time + 1000));
  }
  drawStage(context, playback, false);
  return new Uint8Array(context.getImageData(0, 0, playback.course.width, HEIGHT).data.buffer);
}
