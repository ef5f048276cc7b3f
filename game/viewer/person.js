// A playback in which a person runs too. A runner without a network is that person.
import { IDLE, JUMP, DUCK } from "../../js_patches/boot/constants.js";
import { Playback } from "../../js_patches/drawing/playback.js";
import { Recorder } from "../../js_patches/sim/recorder.js";

const KEYS = { ArrowUp: JUMP, Space: JUMP, ArrowDown: DUCK };

export const keyboard = {
  down: new Set(),
  // A tap that falls between two frames still counts for one.
  tapped: IDLE,

  /** Returns whether the event was one of the game's keys. */
  hear({ type, code }) {
    if (!(code in KEYS)) return false;
    if (type === "keyup") this.down.delete(code);
    else this.down.add(code);
    if (type === "keydown") this.tapped = KEYS[code];
    return true;
  },

  take() {
    const action = this.down.has("ArrowDown") ? DUCK : this.down.size > 0 ? JUMP : this.tapped;
    this.tapped = IDLE;
    return action;
  },
};

window.addEventListener("blur", () => keyboard.down.clear());

export class SharedPlayback extends Playback {
  /** What the person did at each frame, so that scrubbing back replays it. */
  keysByFrame = [];

  rewind() {
    super.rewind();
    this.person = this.runners.find(({ network }) => network === null) ?? null;
    this.recorder = null;
  }

  record() {
    this.recorder = new Recorder(this.person.flock);
  }

  advance(flock) {
    if (flock !== this.person?.flock) return flock.frame();
    if (flock.untilDecision === 0) this.person.dino.chosen = this.keysByFrame[flock.frames] ??= keyboard.take();
    (this.recorder ?? flock).frame();
  }
}
