// Games that stay open between messages, for Python to step: one flock a game.
// An answer holds a row of each fact that Python asked for, then every game's observation.
import { RESTART, RUNNING, CRASHED, CAPPED } from "../boot/constants.js";
import { Camera } from "../drawing/camera.js";
import { Scenery } from "../drawing/scene.js";
import { FAR, nextObstacle } from "../player/observe.js";
import { Flock } from "../sim/flock.js";
import { Packer } from "./packer.js";

// A miss by this many frames of travel has no closeness; a touch has 1.
const NEAR_FRAMES = 3;

const nextOn = ({ horizon, dinoX, width }) => nextObstacle(horizon.obstacles, dinoX, width);

const FACTS = {
  state: ({ outcome }) => (outcome === null ? RUNNING : outcome.obstacle > 0 ? CRASHED : CAPPED),
  score: ({ outcome }, course) => (outcome === null ? course.score : outcome.score),
  frames: ({ outcome }, course) => (outcome === null ? course.updates : outcome.frames),
  time: (dino, course) => course.time,
  speed: (dino, course) => course.speed,
  hertz: (dino, course) => course.timing.hertz,
  game: (dino, course, game) => game,
  dino_y: ({ trex }) => trex.yPos,
  airborne: ({ trex }) => +trex.jumping,
  closeness: ({ clearance }) => 1 - clearance / NEAR_FRAMES,
  obstacle_dx: (dino, course) => (nextOn(course)?.xPos ?? FAR + course.dinoX) - course.dinoX,
  obstacle_dy: ({ trex }, course) => (nextOn(course)?.yPos ?? trex.yPos) - trex.yPos,
};

export class Games {
  /** `first` is the number that Python knows the first game by. */
  constructor({ game, cap, first, courses, facts, whole, picture, scenery, blank }, dinosAGame = 1) {
    Object.assign(this, { game, cap, first, scenery, blank, dinosAGame, networks: [], flocks: [] });
    if (facts.includes("closeness")) this.game = { ...game, step_margin: NEAR_FRAMES };
    this.Table = whole ? Int32Array : Float64Array;
    this.facts = facts.map((name) => FACTS[name]);
    courses.forEach((course, index) => this.start(index, course, null));
    this.camera = picture === null ? null : new Camera(...picture);
    this.size = picture === null ? this.flocks[0].observer.size : picture[0] * picture[1];
    this.resize(courses.length);
  }

  /** Make room in the answer for this many rows. */
  resize(rows) {
    if (rows === this.rows) return;
    const Observations = this.camera === null ? Float32Array : Uint8Array;
    const cells = this.facts.length * rows;
    const tableBytes = cells * this.Table.BYTES_PER_ELEMENT;
    this.rows = rows;
    const observationBytes = rows * this.size * Observations.BYTES_PER_ELEMENT;
    this.packer = this.blank === null ? null : new Packer(rows, tableBytes, observationBytes, this.blank);
    this.bytes = this.packer?.unpacked ?? new Uint8Array(tableBytes + observationBytes);
    this.table = new this.Table(this.bytes.buffer, 0, cells);
    this.observations = new Observations(this.bytes.buffer, tableBytes, rows * this.size);
  }

  get reply() {
    return this.packer === null ? this.bytes : this.packer.pack();
  }

  start(index, course, network) {
    const flock = new Flock(this.game, course, this.cap, Array(this.dinosAGame).fill(network));
    if (this.scenery) new Scenery(flock.course);
    this.networks[index] = network;
    return (this.flocks[index] = flock);
  }

  report(row, index, dino) {
    const { table, observations, facts, rows, size } = this;
    const flock = this.flocks[index];
    for (let fact = 0; fact < facts.length; fact++) {
      table[fact * rows + row] = facts[fact](dino, flock.course, this.first + index);
    }
    if (this.camera === null) flock.observe(observations, row * size, dino);
    else this.camera.shoot(observations, row * size, flock.course, dino);
  }

  reportAll() {
    this.flocks.forEach((flock, index) => this.report(index, index, flock.dinos[0]));
    return this.reply;
  }

  /** The bytes are a code for each game, then a course for each game that restarts. */
  step(bytes) {
    const { flocks } = this;
    const courses = new DataView(bytes.buffer, bytes.byteOffset + flocks.length);
    let restarts = 0;
    for (let index = 0; index < flocks.length; index++) {
      const code = bytes[index];
      if (code === RESTART) this.start(index, courses.getFloat64(8 * restarts++, true), this.networks[index]);
      else if (code < RESTART) flocks[index].follow(code);
      this.report(index, index, flocks[index].dinos[0]);
    }
    return this.reply;
  }
}
