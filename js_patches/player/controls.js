// Turns actions into key presses. An action is a held key: changing it releases the old key,
// and a held key repeats whenever the dino stands on the ground.
import { CODES } from "../boot/constants.js";

// Unlike an imported name, a constant of this module is folded into the hot loop.
const { idle: IDLE, jump: JUMP, duck: DUCK } = CODES;
export const KEY_CODES = { [JUMP]: 38, [DUCK]: 40 };

/** Does to one of many dinos what the game's key handlers do to its only one. */
export const directKeys = {
  press(key, trex, speed) {
    if (trex.jumping) {
      if (key === DUCK) trex.setSpeedDrop();
    } else if (!trex.ducking) {
      if (key === JUMP) trex.startJump(speed);
      else trex.setDuck(true);
    }
  },

  release(key, trex) {
    if (key === JUMP) {
      trex.endJump();
    } else {
      trex.speedDrop = false;
      trex.setDuck(false);
    }
  },
};

export function sendKey(type, keyCode) {
  document.dispatchEvent(new KeyboardEvent(type, { keyCode, cancelable: true }));
}

/** Sends keyboard events to the game itself. */
export const eventKeys = {
  press: (key) => sendKey("keydown", KEY_CODES[key]),
  release: (key) => sendKey("keyup", KEY_CODES[key]),
};

/** One dino and the hand on its keys. */
export class Dino {
  constructor(trex, network, keys) {
    this.trex = trex;
    this.network = network;
    this.keys = keys;
    this.chosen = IDLE;
    this.held = IDLE;
    this.delayed = null;
    this.cache = null;
    this.silhouette = null;
    this.clearance = NaN;
    this.outcome = null;
  }

  hold(action, speed) {
    const { trex } = this;
    if (action !== this.held) {
      if (this.held !== IDLE) this.keys.release(this.held, trex);
      this.held = action;
      if (action !== IDLE) this.keys.press(action, trex, speed);
    } else if (action !== IDLE && !trex.jumping && !trex.ducking) {
      this.keys.press(action, trex, speed);
    }
  }

  /** Whether it will stay as it is until it chooses otherwise. */
  isSteady() {
    const { trex, held } = this;
    return !trex.jumping && held === this.chosen && (held === IDLE || trex.ducking) && !(this.delayed?.length > 0);
  }

  /** The action that reaches the keys now, `delay` ms after it was chosen. */
  afterDelay(time, delay) {
    const queue = (this.delayed ??= []);
    const latest = queue.length > 0 ? queue[queue.length - 1][1] : this.held;
    if (this.chosen !== latest) queue.push([time + delay, this.chosen]);
    let action = this.held;
    while (queue.length > 0 && queue[0][0] <= time) action = queue.shift()[1];
    return action;
  }
}
