// Notes what a flock's first dino sees and does at each decision, for imitation.
const { Flock, inputs, requests } = dinolab;

// The longest frame, with room to spare: recording stops this much short of its allowance.
const FRAME_MARGIN_MS = 200;

class Recorder {
  constructor(flock) {
    this.flock = flock;
    this.start = 0;
    this.hasNews = false;
    this.observations = [];
    this.actions = [];
  }

  /** Play a frame. */
  frame() {
    const { flock } = this;
    const [dino] = flock.dinos;
    const deciding = flock.untilDecision === 0;
    if (deciding) {
      flock.observeCourse(inputs, 0);
      flock.observer.dino(inputs, 0, dino.trex);
      const row = [];
      for (let index = 0; index < flock.observer.size; index++) row.push(Math.round(inputs[index] * 1e5) / 1e5);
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

dinolab.Recorder = Recorder;

requests.demonstrate = ({ game, network, course, cap, milliseconds }) => {
  const flock = new Flock(game, course, cap, [network]);
  const recorder = new Recorder(flock);
  do recorder.frame();
  while (flock.living.length > 0 && flock.course.time < milliseconds - FRAME_MARGIN_MS);
  return recorder.takePiece(true);
};
