// A playback in which a person may run too. A runner without a network is that person.
import { IDLE, JUMP, DUCK } from "../../js_patches/boot/constants.js";
import { Playback } from "../../js_patches/drawing/playback.js";
import { Recorder } from "../../js_patches/sim/recorder.js";

const KEYS = { ArrowUp: JUMP, Space: JUMP, ArrowDown: DUCK };

export const isGameKey = ({ code }) => code in KEYS;

export const keyboard = {
  down: new Set(),
  // A tap that falls between two frames still counts for one.
  tapped: IDLE,

  press(code) {
    this.down.add(code);
    this.tapped = KEYS[code];
  },

  take() {
    const action = this.down.has("ArrowDown") ? DUCK : this.down.size > 0 ? JUMP : this.tapped;
    this.tapped = IDLE;
    return action;
  },
};

// A release counts whether or not anybody is playing, or the key would be down in their next game.
window.addEventListener("keyup", ({ code }) => keyboard.down.delete(code), true);
window.addEventListener("blur", () => keyboard.down.clear());

export class SharedPlayback extends Playback {
  /** What the person did at each frame, so that scrubbing back replays it. */
  keysByFrame = [];

  rewind() {
    super.rewind();
    this.person = this.runners.find(({ network }) => network === null) ?? null;
    this.recorder = null;
    // With a listener no decision is skipped, so every network's activity is that of its latest frame.
    for (const flock of this.flocks) flock.onDecision = () => {};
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
