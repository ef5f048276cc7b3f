// The half of Runner.update that does not depend on the dino: obstacles, speed and distance.
// Obstacles are the game's own objects, made and moved by its own methods.
const { game, Timing } = dinolab;

const INTRO_MS = 400;
const STRESS_GAP_DRAWS = 3;

/** Where the game's intro leaves the dino. It walks in by a rounded step each frame. */
function walkIn(timing) {
  const trex = game.newTrex();
  trex.reset();
  trex.playingIntro = true;
  for (let time = 0; time < INTRO_MS;) {
    for (let update = timing.doubled ? 2 : 1; update > 0; update--) {
      const elapsed = timing.next();
      trex.update(elapsed);
      time += elapsed;
    }
  }
  return trex.xPos;
}

function startSpeed(width) {
  const { runner, stock } = game;
  runner.dimensions.width = width;
  const probe = { dimensions: runner.dimensions, config: stock, currentSpeed: 0 };
  runner.setSpeed.call(probe, stock.speed);
  return probe.currentSpeed;
}

class Course {
  constructor(number, settings) {
    this.number = number;
    this.timing = new Timing(number, settings.timing, settings.stress);
    this.width = this.timing.width;
    this.dinoX = walkIn(this.timing);
    this.horizon = game.newHorizon(number, this.width);
    this.horizon.gapDraws = settings.stress ? STRESS_GAP_DRAWS : 1;
    this.topSpeed = settings.top_speed ?? game.stock.maxSpeed;
    this.acceleration = settings.acceleration ?? game.stock.acceleration;
    this.clearTime = game.stock.clearTime;
    this.msPerFrame = game.runner.msPerFrame;
    this.speed = startSpeed(this.width);
    this.time = 0;
    this.distance = 0;
    this.updates = 0;
    // How often the list of obstacles may have changed.
    this.reshuffles = 0;
    this.scenery = null;
  }

  get score() {
    return game.score(this.distance);
  }

  newTrex() {
    const trex = game.newTrex();
    trex.xInitialPos = this.dinoX;
    trex.reset();
    return trex;
  }

  /** The part of an update before collisions are tested. */
  moveObstacles(elapsed) {
    this.updates++;
    this.time += elapsed;
    if (this.scenery !== null) this.scenery.move(elapsed);
    if (this.time <= this.clearTime) return;
    const { horizon, speed } = this;
    const { obstacles } = horizon;
    const count = obstacles.length;
    for (let index = 0; index < count; index++) obstacles[index].update(elapsed, speed);
    if (count > 0 && !obstacles[0].remove) {
      const last = obstacles[count - 1];
      if (last.xPos + last.width + last.gap >= this.width) return;
    }
    // The horizon copies its list on every call, so it is asked only when the list may change.
    horizon.updateObstacles(0, speed);
    this.reshuffles++;
  }

  /** The part of an update that a crash cuts off. */
  runOn(elapsed) {
    this.distance += (this.speed * elapsed) / this.msPerFrame;
    if (this.speed < this.topSpeed) this.speed += this.acceleration;
  }
}

dinolab.Course = Course;
