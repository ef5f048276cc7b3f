// Records a network's episode for imitation, a slice of time to a piece.
import { wallClock, SLICE_MS } from "../boot/clock.js";
import { Flock } from "../sim/flock.js";
import { Recorder } from "../sim/recorder.js";

// The longest frame, with room to spare: recording stops this much short of its allowance.
const FRAME_MARGIN_MS = 200;
const FRAMES_BETWEEN_CLOCK_READS = 32;

// The teacher may see other things than the student, so it plays a game of its own, which the recorded one follows.
let teacher = null;
let recorder = null;
let until = 0;

export function demonstrate({ game, teachers_view: observation, network, course, cap, milliseconds }) {
  teacher = new Flock({ ...game, observation }, course, cap, [network]);
  recorder = new Recorder(new Flock(game, course, cap, [null]));
  until = milliseconds - FRAME_MARGIN_MS;
  return demonstrateOn();
}

export function demonstrateOn() {
  const deadline = wallClock() + SLICE_MS;
  const { flock } = recorder;
  for (;;) {
    teacher.frame();
    flock.dinos[0].chosen = teacher.dinos[0].chosen;
    recorder.frame();
    if (flock.living.length === 0 || flock.course.time >= until) return recorder.takePiece(true);
    if (flock.frames % FRAMES_BETWEEN_CLOCK_READS === 0 && wallClock() > deadline) return recorder.takePiece(false);
  }
}
