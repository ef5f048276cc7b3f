// The display that a course is played on: its frame times, and the width of its canvas.
import { DISPLAY_RATES } from "../boot/constants.js";
import { Stream } from "../boot/random.js";

const WIDTHS = [480, 552, 552, 600, 600, 600, 600, 688];
// How late a frame can start, in ms: from a quiet machine to one with more browsers than cores.
const JITTER = [0.2, 4.6];
const MOST_JITTER_A_PERIOD = 2 / 3;
const QUIET_SHARE = 1 / 3;
const MOST_DROPPED_SHARE = 0.005;
const STRESS_DROPS = 10;
const LONGEST_START_STALL = 100;
const FIRST_GAME_SHARE = 0.25;
// Chrome rounds its clock to a tenth of a millisecond.
const TICKS_PER_MS = 10;
const SECOND_UPDATE_MS = 0.2;
const PLANNED_UPDATES = 32;

/** For a display whose rate was set. A quiet one is the hard case, since jitter blurs the game's rounding. */
function fittedJitter(random, period) {
  const [least, most] = JITTER;
  if (random.next() < QUIET_SHARE) return random.between(0, least);
  return random.between(least, Math.min(most, MOST_JITTER_A_PERIOD * period));
}

export class Timing {
  constructor(course, { timing: kind, hertz = null, stress, narrow }) {
    const random = (this.random = new Stream(course, "timing"));
    const real = (this.real = kind === "real");
    if (hertz !== null) this.hertz = random.choice([hertz].flat());
    else this.hertz = real ? random.choice(DISPLAY_RATES) : 60;
    this.width = real ? random.choice(WIDTHS) : 600;
    if (real && narrow) this.width = WIDTHS[0];
    // The first game after loading runs two updates a frame: the idle animation's loop lives on.
    this.doubled = real && random.next() < FIRST_GAME_SHARE;
    this.period = 1000 / this.hertz;
    this.jitter = hertz === null ? random.between(...JITTER) : fittedJitter(random, this.period);
    this.droppedShare = random.between(0, MOST_DROPPED_SHARE) * (stress ? STRESS_DROPS : 1);
    this.refreshes = 0;
    this.clock = 0;
    this.nextDrop = Math.floor(random.between(0, this.hertz));
    this.dropLength = Math.floor(random.between(0, LONGEST_START_STALL) / this.period);
    this.planned = new Array(PLANNED_UPDATES).fill(this.period);
    this.used = PLANNED_UPDATES;
  }

  /** Milliseconds from the last update to the next. */
  next() {
    if (this.used === PLANNED_UPDATES) this.plan();
    return this.planned[this.used++];
  }

  /** Drawing frame times in batches is several times faster than drawing each when it is due. */
  plan() {
    this.used = 0;
    if (!this.real) return;
    const { planned, random, period, jitter } = this;
    for (let index = 0; index < PLANNED_UPDATES; index++) {
      const second = this.doubled && index % 2 === 1;
      if (!second && ++this.refreshes > this.nextDrop) this.dropFrames();
      const share = random.next();
      const time = second ? this.clock + SECOND_UPDATE_MS * share : this.refreshes * period + jitter * share;
      const before = this.clock;
      this.clock = Math.floor(time * TICKS_PER_MS + 0.5) / TICKS_PER_MS;
      planned[index] = this.clock - before;
    }
  }

  dropFrames() {
    this.refreshes += this.dropLength;
    this.nextDrop = this.refreshes + this.random.between(0, 2 / this.droppedShare);
    this.dropLength = this.random.next() < 0.8 ? 1 : 2;
  }
}
