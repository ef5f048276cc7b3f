// Games that stay open between messages, for Python to step: one flock a game.
// An answer holds a row of each fact that Python asked for, then every game's observation.
const { Flock, Scenery, Camera, WIDTH, HEIGHT, FAR, firstAhead, visible, requests } = dinolab;

// Beside the three actions, a step may tell a game to start a new course or, by any higher code, to stand still.
const RESTART = 3;

function nextObstacle({ horizon, dinoX, width }) {
  return visible(horizon.obstacles, firstAhead(horizon.obstacles, dinoX), width);
}

const FACTS = {
  // 0 running, 1 crashed, 2 at the cap.
  state: ({ outcome }) => (outcome === null ? 0 : outcome.obstacle > 0 ? 1 : 2),
  score: ({ outcome }, course) => (outcome === null ? course.score : outcome.score),
  frames: ({ outcome }, course) => (outcome === null ? course.updates : outcome.frames),
  time: (dino, course) => course.time,
  speed: (dino, course) => course.speed,
  dino_y: ({ trex }) => trex.yPos,
  airborne: ({ trex }) => +trex.jumping,
  obstacle_dx: (dino, course) => (nextObstacle(course)?.xPos ?? FAR + course.dinoX) - course.dinoX,
  obstacle_dy: ({ trex }, course) => (nextObstacle(course)?.yPos ?? trex.yPos) - trex.yPos,
};

class Games {
  constructor({ game, cap, courses, facts, picture, scenery }) {
    Object.assign(this, { game, cap, scenery });
    this.facts = facts.map((name) => FACTS[name]);
    this.networks = courses.map(() => null);
    this.flocks = courses.map((course, index) => this.newFlock(index, course));
    this.camera = picture === null ? null : new Camera(...picture);
    this.size = picture === null ? this.flocks[0].observer.size : picture[0] * picture[1];
    this.resize(courses.length);
  }

  /** Make room in the answer for this many rows. */
  resize(rows) {
    if (rows === this.rows) return;
    const Observations = this.camera === null ? Float32Array : Uint8Array;
    const cells = this.facts.length * rows;
    this.rows = rows;
    this.reply = new Uint8Array(8 * cells + rows * this.size * Observations.BYTES_PER_ELEMENT);
    this.table = new Float64Array(this.reply.buffer, 0, cells);
    this.observations = new Observations(this.reply.buffer, 8 * cells);
  }

  newFlock(index, course) {
    const flock = new Flock(this.game, course, this.cap, [this.networks[index]]);
    if (this.scenery) new Scenery(flock.course);
    return flock;
  }

  report(row, flock, dino) {
    const { table, observations, facts, rows, size } = this;
    for (let fact = 0; fact < facts.length; fact++) table[fact * rows + row] = facts[fact](dino, flock.course);
    if (this.camera !== null) return this.camera.shoot(observations, row * size, flock, false);
    flock.observeCourse(observations, row * size);
    flock.observer.dino(observations, row * size, dino.trex);
  }

  reportAll() {
    this.flocks.forEach((flock, index) => this.report(index, flock, flock.dinos[0]));
    return this.reply;
  }

  /** After its slot, the message has an action for each game, then a course for each game that restarts. */
  step(message) {
    const { flocks } = this;
    const actions = new Uint8Array(message, 1, flocks.length);
    const courses = new DataView(message, 1 + flocks.length);
    let restarts = 0;
    for (let index = 0; index < flocks.length; index++) {
      const action = actions[index];
      if (action === RESTART) flocks[index] = this.newFlock(index, courses.getFloat64(8 * restarts++, true));
      const flock = flocks[index];
      const dino = flock.dinos[0];
      if (action < RESTART && dino.outcome === null) {
        dino.chosen = action;
        flock.step();
      }
      this.report(index, flock, dino);
    }
    return this.reply;
  }
}

// A learner keeps games open in one slot while the python driver plays episodes in another.
const slots = [];
Object.assign(dinolab, { Games, RESTART, slots });

dinolab.stepGames = (message) => slots[new DataView(message).getUint8(0)].step(message);

requests.open_games = (request) => {
  const Kind = request.tree_depth > 0 ? dinolab.Foresight : request.speculation > 0 ? dinolab.Lookahead : Games;
  slots[request.slot] = new Kind(request);
  return slots[request.slot].reportAll();
};

requests.report_games = ({ slot }) => slots[slot].reportAll();

/** Hand games to new networks, then let every game's own network play on for a stretch of game time. */
requests.run_games = ({ slot, births, milliseconds }) => {
  const games = slots[slot];
  for (const [index, course, network] of births) {
    games.networks[index] = network;
    games.flocks[index] = games.newFlock(index, course);
  }
  for (const flock of games.flocks) {
    const until = flock.course.time + milliseconds;
    while (flock.living.length > 0 && flock.course.time < until) flock.step();
  }
  return games.reportAll();
};

requests.game_outcomes = ({ slot }) => ({
  outcomes: slots[slot].flocks.flatMap(({ dinos: [dino] }) => Object.values(dino.outcome)),
});

requests.photograph_games = ({ slot }) => {
  const games = slots[slot];
  const camera = (games.fullSize ??= new Camera(WIDTH, HEIGHT));
  const pictures = new Uint8Array(games.flocks.length * WIDTH * HEIGHT);
  games.flocks.forEach((flock, index) => {
    const at = index * WIDTH * HEIGHT;
    camera.shoot(pictures, at, flock, true);
    if (!flock.course.scenery.night) return;
    for (let pixel = at; pixel < at + WIDTH * HEIGHT; pixel++) pictures[pixel] ^= 255;
  });
  return pictures;
};
