// Records a network's episode for imitation, a slice of time to a piece.
import { wallClock, SLICE_MS } from "../boot/clock.js";
import { Flock } from "../sim/flock.js";
import { Recorder } from "../sim/recorder.js";

// The longest frame, with room to spare: recording stops this much short of its allowance.
const FRAME_MARGIN_MS = 200;
const FRAMES_BETWEEN_CLOCK_READS = 32;

let recorder = null;
let until = 0;

export function demonstrate({ game, network, course, cap, milliseconds }) {
  recorder = new Recorder(new Flock(game, course, cap, [network]));
  until = milliseconds - FRAME_MARGIN_MS;
  return demonstrateOn();
}

export function demonstrateOn() {
  const deadline = wallClock() + SLICE_MS;
  const { flock } = recorder;
  for (;;) {
    recorder.frame();
    if (flock.living.length === 0 || flock.course.time >= until) return recorder.takePiece(true);
    if (flock.frames % FRAMES_BETWEEN_CLOCK_READS === 0 && wallClock() > deadline) return recorder.takePiece(false);
  }
}
