// Plays chrome://dino itself. It reads the game's state and sends key events, and does nothing else.
import { IDLE, JUMP } from "../boot/constants.js";
import { eventKeys, sendKey, KEY_CODES } from "./controls.js";
import { Pilot } from "./pilot.js";
import { PythonLink } from "./python_link.js";

const ENTER = 13;
const FRAMES_A_MEASUREMENT = 60;
const PAUSE_AFTER_CRASH_MS = 800;

function tap(keyCode) {
  sendKey("keydown", keyCode);
  sendKey("keyup", keyCode);
}

/** The refresh rate, from recent frame times: dropped frames do not count. */
const display = {
  hertz: 60,
  times: [],

  note(now) {
    if (this.times.push(now) < FRAMES_A_MEASUREMENT) return;
    const gaps = this.times.slice(1).map((time, index) => time - this.times[index]);
    const median = gaps.sort((a, b) => a - b)[gaps.length >> 1];
    // The clock is rounded, so one frame time can be several hertz off.
    const usual = gaps.filter((gap) => Math.abs(gap - median) < median / 4);
    this.hertz = Math.round((1000 * usual.length) / usual.reduce((sum, gap) => sum + gap));
    this.times = [];
  },
};

/** Play with a `network`, or with the agent in Python at the address `socket`. Returns what Python may call. */
export function letLoose({ game, network, socket, pixels }) {
  const runner = Runner.getInstance();
  const score = () => runner.distanceMeter.getActualDistance(Math.ceil(runner.distanceRan));
  const finished = [];
  const link = network === null ? new PythonLink(socket, pixels, standing, comeLast) : null;
  let pilot = null;
  let crashedAt = null;
  let frames = 0;
  let request = 0;

  function standing() {
    const current = crashedAt === null && runner.tRex ? score() : null;
    return { finished, current, frames, hertz: display.hertz, decisions: link?.decisions ?? 0, late: link?.late ?? 0 };
  }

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

  function act(now) {
    if (runner.crashed) return afterCrash(now);
    crashedAt = null;
    // A jump starts the game, and resumes it when a resize has paused it.
    if (!runner.playing) return runner.tRex && (link === null || link.isOpen) && tap(KEY_CODES[JUMP]);
    if (!runner.activated || runner.playingIntro) return;
    pilot ??= new Pilot(runner, game, network, finished.length, eventKeys);
    if (link === null) pilot.steer(display.hertz);
    else link.steer(pilot, display.hertz);
  }

  /** Looking after the game's own callback leaves Python the whole gap between two frames. */
  function comeLast() {
    cancelAnimationFrame(request);
    request = requestAnimationFrame(frame);
  }

  function frame(now) {
    frames++;
    display.note(now);
    act(now);
    link?.report(now);
    comeLast();
  }

  comeLast();
  return { standing };
}
