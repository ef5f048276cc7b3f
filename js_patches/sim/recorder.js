// Notes what a flock's first dino sees and does at each decision, for imitation.
export class Recorder {
  constructor(flock) {
    this.flock = flock;
    this.seen = new Float64Array(flock.observer.size);
    this.start = 0;
    this.hasNews = false;
    this.observations = [];
    this.actions = [];
  }

  /** Play a frame. */
  frame() {
    const { flock, seen } = this;
    const [dino] = flock.dinos;
    const deciding = flock.untilDecision === 0;
    if (deciding) {
      flock.observe(seen, 0, dino);
      const row = [];
      for (let index = 0; index < seen.length; index++) row.push(Math.round(seen[index] * 1e5) / 1e5);
      this.observations.push(row);
    }
    flock.frame();
    this.hasNews = true;
    if (deciding) this.actions.push(dino.chosen);
  }

  /** The decisions since the last piece. */
  takePiece(stopping) {
    const { flock, start, observations, actions } = this;
    const { outcome } = flock.dinos[0];
    const end = outcome?.obstacle > 0 ? "crash" : outcome !== null || stopping ? "stop" : null;
    Object.assign(this, { start: start + actions.length, observations: [], actions: [], hasNews: false });
    return { course: flock.course.number, start, milliseconds: flock.course.time, end, observations, actions };
  }
}
