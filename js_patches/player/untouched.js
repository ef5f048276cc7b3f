// Plays chrome://dino itself. It reads the game's state and sends key events, and does nothing else.
import { IDLE, JUMP } from "../boot/constants.js";
import { eventKeys, sendKey, KEY_CODES } from "./controls.js";
import { Pilot } from "./pilot.js";

const ENTER = 13;
const FRAMES_A_MEASUREMENT = 60;
const PAUSE_AFTER_CRASH_MS = 800;

function tap(keyCode) {
  sendKey("keydown", keyCode);
  sendKey("keyup", keyCode);
}

/** The refresh rate, from the median of recent frame times: dropped frames do not count. */
const display = {
  hertz: 60,
  times: [],

  note(now) {
    if (this.times.push(now) < FRAMES_A_MEASUREMENT) return;
    const gaps = this.times.slice(1).map((time, index) => time - this.times[index]);
    this.hertz = Math.round(1000 / gaps.sort((a, b) => a - b)[gaps.length >> 1]);
    this.times = [];
  },
};

export function letLoose({ game, network }) {
  const runner = Runner.getInstance();
  const score = () => runner.distanceMeter.getActualDistance(Math.ceil(runner.distanceRan));
  const finished = [];
  let pilot = null;
  let crashedAt = null;
  let frames = 0;

  function afterCrash(now) {
    if (crashedAt === null) {
      crashedAt = now;
      finished.push(score());
      pilot?.dino.hold(IDLE);
      pilot = null;
    } else if (now - crashedAt > PAUSE_AFTER_CRASH_MS) {
      tap(ENTER);
    }
  }

  function frame(now) {
    requestAnimationFrame(frame);
    frames++;
    display.note(now);
    if (runner.crashed) return afterCrash(now);
    crashedAt = null;
    // A jump starts the game, and resumes it when losing the focus has paused it.
    if (!runner.playing) return runner.tRex && tap(KEY_CODES[JUMP]);
    if (!runner.activated || runner.playingIntro) return;
    pilot ??= new Pilot(runner, game, network, finished.length, eventKeys);
    pilot.steer(display.hertz);
  }

  requestAnimationFrame(frame);
  return { standing: () => ({ finished, current: crashedAt === null && runner.tRex ? score() : null, frames }) };
}
