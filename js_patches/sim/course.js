// The half of Runner.update that does not depend on the dino: obstacles, speed and distance.
// Obstacles are the game's own objects, made and moved by its own methods.
import { game } from "../boot/game.js";
import { Stream } from "../boot/random.js";
import { Speedometer } from "../player/speedometer.js";
import { Timing } from "./timing.js";

const INTRO_MS = 400;
const STRESS_GAP_DRAWS = 3;

/** Where the game's intro leaves the dino. It walks in by a rounded step each frame. */
export function walkIn(timing) {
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

/** Any speed of the game. It often is the lowest, since no other start passes through that, or the highest. */
function randomSpeed(course, lowest, highest) {
  const share = new Stream(course, "speed").between(-0.4, 1.2);
  return lowest + Math.min(1, Math.max(0, share)) * (highest - lowest);
}

export class Course {
  constructor(number, settings) {
    this.number = number;
    this.timing = new Timing(number, settings);
    this.width = this.timing.width;
    this.dinoX = walkIn(this.timing);
    this.horizon = game.newHorizon(number, this.width);
    this.horizon.gapDraws = settings.stress ? STRESS_GAP_DRAWS : 1;
    this.topSpeed = settings.top_speed ?? game.stock.maxSpeed;
    this.acceleration = settings.acceleration ?? game.stock.acceleration;
    this.clearTime = game.stock.clearTime;
    this.msPerFrame = game.runner.msPerFrame;
    this.speed = startSpeed(this.width);
    if (settings.random_speed) this.speed = randomSpeed(number, this.speed, this.topSpeed);
    this.time = 0;
    this.distance = 0;
    this.updates = 0;
    // How often the list of obstacles may have changed.
    this.reshuffles = 0;
    this.speedometer = settings.observation === "motion" ? new Speedometer() : null;
    this.scenery = null;
    this.backToMark = null;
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
    if (this.speedometer !== null && !(this.timing.doubled && this.updates % 2 === 1)) {
      this.speedometer.note(this.horizon.obstacles, this.dinoX, this.width, this.time);
    }
  }

  /** Go to an age, which may be one at which a dino `crashed`. It can go back only as far as its mark. */
  seek(updates, crashed) {
    if (updates < this.updates) this.backToMark();
    while (this.updates < updates) {
      const elapsed = this.timing.next();
      this.moveObstacles(elapsed);
      if (this.updates < updates || !crashed) this.runOn(elapsed);
    }
  }

  /** Remember this moment for `seek`. Scenery is not remembered. */
  mark() {
    const { timing, horizon } = this;
    const { obstacles, obstacleHistory, streams } = horizon;
    this.backToMark = null;
    const objects = [this, timing, timing.random, horizon, streams.obstacles, this.speedometer ?? {}, ...obstacles];
    const lists = [timing.planned, obstacles, obstacleHistory];
    const fields = objects.map((object) => ({ ...object }));
    const items = lists.map((list) => [...list]);
    this.backToMark = fields[0].backToMark = () => {
      objects.forEach((object, index) => Object.assign(object, fields[index]));
      lists.forEach((list, index) => list.splice(0, Infinity, ...items[index]));
    };
  }
}
