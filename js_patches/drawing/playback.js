// Plays runners on one course for people to look at. Policies that see or react differently
// cannot share a flock, so each group has its own, and all advance together.
import { Flock } from "../sim/flock.js";
import { Scenery } from "./scene.js";

export class Playback {
  /** `groups` is a list of { game, runners }, and a runner is { network, label, colour }. */
  constructor(groups, course, cap) {
    Object.assign(this, { groups, number: course, cap });
    this.rewind();
  }

  rewind() {
    this.runners = [];
    this.flocks = this.groups.map(({ game, runners }) => {
      const flock = new Flock(
        game,
        this.number,
        this.cap,
        runners.map(({ network }) => network),
      );
      new Scenery(flock.course);
      runners.forEach((runner, index) => this.runners.push({ ...runner, flock, dino: flock.dinos[index] }));
      return flock;
    });
    // The flock whose course has got furthest, and so is the one to draw.
    [this.front] = this.flocks;
  }

  get course() {
    return this.front.course;
  }

  get over() {
    return this.flocks.every((flock) => flock.living.length === 0);
  }

  /** The first runner that is still going, or else the one that got furthest. */
  get leader() {
    const going = this.runners.find(({ dino }) => dino.outcome === null);
    return (
      going ?? this.runners.reduce((best, each) => (each.dino.outcome.frames > best.dino.outcome.frames ? each : best))
    );
  }

  scoreOf({ dino, flock }) {
    return dino.outcome?.score ?? flock.course.score;
  }

  frame() {
    for (const flock of this.flocks) {
      if (flock.living.length === 0) continue;
      this.advance(flock);
      if (flock.course.updates > this.course.updates || flock.living.length > 0) this.front = flock;
    }
  }

  advance(flock) {
    flock.frame();
  }

  seek(milliseconds) {
    if (milliseconds < this.course.time) this.rewind();
    while (!this.over && this.course.time < milliseconds) this.frame();
  }
}
