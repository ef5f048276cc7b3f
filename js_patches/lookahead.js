// Games for the python driver. A network mostly keeps its action, so each game plays on as if it would, and
// reports every decision on the way. Python says how far that held, and the game goes back to there.
const { Games } = dinolab;

/** Returns a function that puts a flock of one dino back as it is now. */
function bookmark(flock) {
  const { course, dinos } = flock;
  const { timing, horizon } = course;
  const { obstacles, obstacleHistory, streams } = horizon;
  const [dino] = dinos;
  const objects = [flock, course, timing, timing.random, horizon, streams.obstacles, dino, dino.trex, ...obstacles];
  const lists = [timing.planned, obstacles, obstacleHistory, dino.delayed ?? []];
  const fields = objects.map((object) => ({ ...object }));
  const items = lists.map((list) => [...list]);
  return () => {
    objects.forEach((object, index) => Object.assign(object, fields[index]));
    lists.forEach((list, index) => list.splice(0, Infinity, ...items[index]));
  };
}

class Lookahead extends Games {
  constructor(request) {
    super(request);
    this.depth = request.speculation;
    this.running = this.flocks.map((flock) => ({ flock, goBack: null }));
  }

  /** The message has two bytes for each game of the last answer: the steps that held, and the action after them. */
  step(message) {
    const codes = new Uint8Array(message, 1);
    this.running = this.running.filter(({ flock, goBack }, index) => {
      const steps = codes[2 * index];
      // The first answer shows only the present, so then there is nothing to undo.
      if (goBack !== null && steps < this.depth) {
        goBack();
        for (let step = 0; step < steps; step++) flock.step();
      }
      flock.dinos[0].chosen = codes[2 * index + 1];
      return flock.living.length > 0;
    });
    this.resize(this.running.length * this.depth);
    let row = 0;
    for (const game of this.running) {
      const { flock } = game;
      game.goBack = bookmark(flock);
      for (let step = 0; step < this.depth; step++) {
        if (flock.living.length > 0) flock.step();
        this.report(row++, flock, flock.dinos[0]);
      }
    }
    return this.reply;
  }
}

dinolab.Lookahead = Lookahead;
