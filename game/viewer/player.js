// Plays one show at a time: its clock, its speed, and which runner is followed. It knows nothing of the page.
import { wallClock } from "../../js_patches/boot/clock.js";
import { IDLE } from "../../js_patches/boot/constants.js";
import { keyboard, SharedPlayback } from "./person.js";

export const SPEEDS = [0.25, 0.5, 1, 2, 4, 8, 16, 64, 256, Infinity];
const WORK_MS_A_FRAME = 10;
const FRAMES_BETWEEN_CLOCK_READS = 32;
const LINGER_MS = 1200;
const BEFORE_CRASH_MS = 1500;
const CRASH_SPEED = 0.5;
// A brief show skips the empty start, plays at normal speed for a while, and then keeps doubling it.
const BRIEF = { skipped: 2000, normal: 5000, doubling: 2500, longest: 17000 };

export const hasCrashed = ({ dino }) => dino.outcome?.obstacle > 0;

export class Player {
  show = null;
  playback = null;
  speed = 1;
  paused = false;
  joined = false;
  brief = false;
  /** The place among the runners of the one that the user chose to follow. */
  chosen = null;

  /** `window` picks among a show's courses. `send` tells Python of what was played. */
  constructor(window, send) {
    Object.assign(this, { window, send });
  }

  load(show) {
    if (this.show === null) this.speed = show.speed ?? 1;
    // `turn` is the individual that is on, when they come one at a time; `watched` is the time that the show has had.
    Object.assign(this, { show, turn: 0, watched: 0 });
    this.paused = show.mode === "record" || (this.paused && !show.ending);
    if (show.ending) this.speed = 1;
    this.restart();
  }

  restart() {
    const { show } = this;
    const groups = show.one_at_a_time
      ? [{ ...show.groups[0], runners: [show.groups[0].runners[this.turn]] }]
      : show.groups;
    const person = this.joined || show.mode === "record" ? [show.person] : [];
    const course = show.courses[this.window % show.courses.length];
    this.playback = new SharedPlayback([...groups, ...person], course, show.cap);
    keyboard.tapped = IDLE;
    if (show.mode === "record") this.playback.record();
    this.seek(this.isBrief ? BRIEF.skipped : 0);
  }

  seek(milliseconds) {
    const { playback } = this;
    playback.seek(Math.max(0, milliseconds));
    // Until its first frame, a network has decided nothing that could be shown.
    if (playback.front.frames === 0 && playback.recorder === null) playback.frame();
    // `clock` is the game time that the playback should have reached.
    Object.assign(this, { clock: playback.course.time, lingered: 0, finished: false, holding: false });
  }

  step() {
    this.paused = true;
    this.playback.frame();
    this.clock = this.playback.course.time;
  }

  follow(lane) {
    Object.assign(this, { chosen: lane, holding: false });
  }

  /** Play a crash slowly, and pause on it: the chosen runner's if that is still to be seen, or else the next. */
  showCrash() {
    const { crashes } = this.show;
    const own = crashes.findIndex(({ lane }) => lane === this.chosen);
    const seen = this.holding || hasCrashed(this.subject);
    const next = own < 0 ? crashes.find(({ time }) => time > this.clock) : crashes[seen ? own + 1 : own];
    const { time, lane } = next ?? crashes[0];
    if (this.joined) this.join(false);
    this.seek(time - BEFORE_CRASH_MS);
    Object.assign(this, { chosen: lane, holding: true, speed: CRASH_SPEED, paused: false });
  }

  join(joined) {
    Object.assign(this, { joined, chosen: null, speed: 1, paused: false });
    this.restart();
  }

  /** The runner on the stage. */
  get subject() {
    const { runners, person, leader } = this.playback;
    return runners[this.chosen] ?? person ?? leader;
  }

  /** The runner in the panels, which needs a network. */
  get inspected() {
    const { runners, person } = this.playback;
    return this.subject === person
      ? (runners.find((each) => each !== person && !hasCrashed(each)) ?? runners[0])
      : this.subject;
  }

  get isBrief() {
    return this.brief && this.show.mode === "watch" && !this.show.ending;
  }

  /** A brief show's own speed, which multiplies the user's. */
  get hurry() {
    const doublings = this.isBrief ? Math.ceil((this.watched - BRIEF.normal) / BRIEF.doubling) : 0;
    return 2 ** Math.max(0, doublings);
  }

  get outOfTime() {
    return this.isBrief && this.watched >= BRIEF.longest;
  }

  get over() {
    const { playback } = this;
    return playback.over || this.outOfTime || (playback.recorder !== null && hasCrashed(playback.person));
  }

  tick(elapsed) {
    if (this.paused || this.finished) return;
    if (this.over) return this.linger(elapsed);
    this.play(elapsed);
    const { recorder } = this.playback;
    if (recorder?.hasNews) this.send({ type: "piece", piece: recorder.takePiece(false) });
    if (this.holding && hasCrashed(this.subject)) Object.assign(this, { holding: false, paused: !this.playback.over });
  }

  play(elapsed) {
    const { playback } = this;
    const deadline = wallClock() + WORK_MS_A_FRAME;
    const before = this.clock;
    const due = this.clock + Math.max(1, elapsed) * this.speed * this.hurry;
    const half = playback.course.timing.period / 2;
    let late = false;
    while (!late && !playback.over && playback.course.time + half < due) {
      playback.frame();
      late = playback.front.frames % FRAMES_BETWEEN_CLOCK_READS === 0 && wallClock() > deadline;
    }
    this.clock = late || playback.over ? playback.course.time : due;
    // A slow machine plays less of a brief show, and takes no longer over it.
    const least = elapsed * Math.min(1, this.speed);
    if (this.isBrief) this.watched += Math.max(least, (this.clock - before) / this.hurry);
  }

  linger(elapsed) {
    const { show, playback } = this;
    this.lingered += Math.max(1, elapsed) * (show.mode === "watch" ? this.speed : 1);
    if (this.lingered < LINGER_MS) return;
    if (show.one_at_a_time && !this.outOfTime && this.turn + 1 < show.groups[0].runners.length) {
      this.turn++;
      if (this.isBrief) this.watched += LINGER_MS;
      return this.restart();
    }
    this.finished = true;
    const racers = playback.runners.filter((runner) => runner !== playback.person);
    this.send({
      type: "finished",
      number: show.number,
      scores: racers.map((runner) => playback.scoreOf(runner)),
      own_score: playback.person && playback.scoreOf(playback.person),
    });
  }

  /** What a reload should keep. A person's game is not taken up again. */
  get state() {
    const { show, playback, speed, paused, turn, watched, chosen } = this;
    // The frame on show, which `clock` may be half a period ahead of.
    const { time } = playback.course;
    return playback.person ? null : { number: show.number, speed, paused, time, place: { turn, watched, chosen } };
  }

  restore({ number, speed, paused, time, place }) {
    // JSON has no infinity.
    Object.assign(this, { speed: speed ?? Infinity, paused });
    if (number !== this.show.number) return;
    Object.assign(this, place);
    this.restart();
    this.seek(time);
  }
}
