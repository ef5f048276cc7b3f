// Games that stay open between messages, for Python to step: one flock a game.
// An answer holds a row of each fact that Python asked for, then every dino's observation.
const { Flock, Scenery, Camera, WIDTH, HEIGHT, FAR, firstAhead, visible, requests } = dinolab;

// Beside the three actions, a step may tell a game to start a new course, or to stand still.
const RESTART = 3;
const WAIT = 4;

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
  constructor({ game, cap, courses, dinos, facts, picture, scenery }, rows = courses.length * dinos) {
    Object.assign(this, { game, cap, dinos, scenery });
    this.facts = facts.map((name) => FACTS[name]);
    this.networks = courses.map(() => null);
    this.flocks = courses.map((course, index) => this.newFlock(index, course));
    this.camera = picture === null ? null : new Camera(...picture);
    this.count = rows;
    this.size = picture === null ? this.flocks[0].observer.size : picture[0] * picture[1];
    const Observations = picture === null ? Float32Array : Uint8Array;
    const factBytes = facts.length * this.count * 8;
    this.reply = new Uint8Array(factBytes + this.count * this.size * Observations.BYTES_PER_ELEMENT);
    this.table = new Float64Array(this.reply.buffer, 0, facts.length * this.count);
    this.observations = new Observations(this.reply.buffer, factBytes);
  }

  newFlock(index, course) {
    const flock = new Flock(this.game, course, this.cap, Array(this.dinos).fill(this.networks[index]));
    if (this.scenery) new Scenery(flock.course);
    return flock;
  }

  reportDino(row, flock, dino) {
    const { table, observations, facts, count, size } = this;
    for (let fact = 0; fact < facts.length; fact++) table[fact * count + row] = facts[fact](dino, flock.course);
    if (this.camera !== null) return this.camera.shoot(observations, row * size, flock, false);
    flock.observeCourse(observations, row * size);
    flock.observer.dino(observations, row * size, dino.trex);
  }

  report(index) {
    const flock = this.flocks[index];
    const { dinos } = flock;
    for (let place = 0; place < dinos.length; place++)
      this.reportDino(index * dinos.length + place, flock, dinos[place]);
  }

  reportAll() {
    for (let index = 0; index < this.flocks.length; index++) this.report(index);
    return this.reply;
  }

  /** After its slot, the message has one action a dino, then one course for each game that restarts. */
  step(message) {
    const { flocks, dinos, count } = this;
    const actions = new Uint8Array(message, 1, count);
    const courses = new DataView(message, 1 + count);
    let restarts = 0;
    for (let index = 0; index < flocks.length; index++) {
      const flock = flocks[index];
      const first = actions[index * dinos];
      if (first === RESTART) {
        flocks[index] = this.newFlock(index, courses.getFloat64(8 * restarts++, true));
      } else if (first !== WAIT && flock.living.length > 0) {
        for (let place = 0; place < dinos; place++) flock.dinos[place].chosen = actions[index * dinos + place];
        flock.step();
      }
      this.report(index);
    }
    return this.reply;
  }
}

// A learner keeps games open in one slot while the python driver plays episodes in another.
const slots = [];
Object.assign(dinolab, { Games, RESTART, slots });

dinolab.stepGames = (message) => slots[new DataView(message).getUint8(0)].step(message);

requests.open_games = (request) => {
  slots[request.slot] = request.foresight > 0 ? new dinolab.Foresight(request) : new Games(request);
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
  outcomes: slots[slot].flocks.flatMap(({ dinos }) => dinos.flatMap(({ outcome }) => Object.values(outcome))),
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
