// Games for the python driver. A policy mostly keeps its action, so each game reports the present and the
// decisions that would follow if it did. Python says how far that held. Games that have ended are left out.
import { lookAhead } from "../sim/state.js";
import { Games } from "./games.js";

export class Speculation extends Games {
  constructor(request) {
    super(request);
    this.depth = request.depth;
    this.running = this.flocks.map((_, index) => index);
  }

  /** Two bytes for each game of the last answer: the steps for which its action held, and the action after them. */
  step(bytes) {
    this.dropEnded().forEach((index, place) => {
      const flock = this.flocks[index];
      for (let step = 0; step < bytes[2 * place]; step++) flock.follow(flock.dinos[0].chosen);
      flock.follow(bytes[2 * place + 1]);
    });
    return this.reportAll();
  }

  dropEnded() {
    return (this.running = this.running.filter((index) => this.flocks[index].living.length > 0));
  }

  reportAll() {
    const { depth } = this;
    this.resize(this.dropEnded().length * depth);
    this.running.forEach((index, place) => {
      const flock = this.flocks[index];
      const [dino] = flock.dinos;
      this.report(place * depth, index, dino);
      if (depth === 1) return;
      lookAhead(flock, () => {
        for (let step = 1; step < depth; step++) {
          flock.follow(dino.chosen);
          this.report(place * depth + step, index, dino);
        }
      });
    });
    return this.reply;
  }
}
