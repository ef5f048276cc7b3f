// Any number of dinos on one course: the half of Runner.update that depends on the dino.
// Jumps and collisions run the game's own methods, on the game's own Trex objects.
import { OBSTACLE_TYPES, OUTCOME_FIELDS } from "../boot/constants.js";
import { game } from "../boot/game.js";
import { buildNetwork } from "../networks/build.js";
import { sensitivityOf } from "../networks/sensitivity.js";
import { Dino, directKeys } from "../player/controls.js";
import { Observer } from "../player/observe.js";
import { Silhouette } from "../player/silhouette.js";
import { Course } from "./course.js";
import { ViewTracker, CachedDecision } from "./decision_cache.js";
import { inkOfSprites } from "./ink.js";

/** A network that has a sensitivity has no memory, so it is built once and serves on every course. */
const shared = new WeakMap();

function newDino(course, data, { size, changes }) {
  if (data !== null && !shared.has(data)) {
    const sensitivity = sensitivityOf(data, changes);
    shared.set(data, sensitivity && { sensitivity, network: buildNetwork(data, size, course.number) });
  }
  const known = shared.get(data);
  const dino = new Dino(course.newTrex(), known?.network ?? buildNetwork(data, size, course.number), directKeys);
  if (known) dino.cache = new CachedDecision(known.sensitivity);
  return dino;
}

function wouldHit(obstacle, trex, shift) {
  trex.xPos += shift;
  const hit = game.runner.checkForCollision(obstacle, trex);
  trex.xPos -= shift;
  return hit;
}

// A margin counts in frames of the display, but of 60 to 144 Hz at the most: beyond, it would be all or nothing.
const SHORTEST_MARGIN_FRAME = 1000 / 144 / (1000 / 60);

const isLiving = (dino) => dino.outcome === null;

/** How an episode ended, in the order that Python reads. */
export const outcomeNumbers = ({ outcome }) => OUTCOME_FIELDS.map((field) => outcome[field]);

export class Flock {
  constructor(settings, number, cap, networks) {
    const course = (this.course = new Course(number, settings));
    this.observer = new Observer(settings.observation);
    this.interval = settings.decision_interval;
    this.delay = settings.reaction_delay;
    this.cap = cap;
    // Near misses are measured up to the margin, in frames of travel, which is at most `reach` pixels.
    const margin = settings.step_margin ?? settings.margin ?? 0;
    // With this, a dino's clearance is that of its last step, not of its whole episode.
    this.stepMargin = settings.step_margin ?? 0;
    this.sixtiethsAFrame = Math.min(1, Math.max(SHORTEST_MARGIN_FRAME, course.timing.period / course.msPerFrame));
    this.reach = Math.ceil(margin * this.sixtiethsAFrame * (course.topSpeed + course.acceleration));
    // Rounding can lift the score to the cap a little early; before this distance it cannot.
    this.nearCap = ((cap - 1) / game.score(1e9)) * 1e9;
    this.dinos = networks.map((data) => newDino(course, data, this.observer));
    for (const dino of this.dinos) dino.clearance = margin;
    this.pictured = this.observer.pictured;
    if (this.pictured) for (const dino of this.dinos) dino.silhouette = new Silhouette();
    this.tracker = new ViewTracker();
    this.living = this.dinos.filter(isLiving);
    this.observation = networks.some((data) => data !== null) ? new Float64Array(this.observer.size) : null;
    const { width, height } = game.runner.tRex.config;
    this.dinoWidth = width;
    this.dinoHeight = height;
    // While this is above zero, every dino is on the ground with a decision that holds up to this distance.
    this.stillUntil = 0;
    this.frames = 0;
    this.untilDecision = 0;
    this.onDecision = null;
    if (this.pictured) this.lookAll();
  }

  /** An afterimage depends on every look before it, so dinos look at each decision, whoever asks. */
  lookAll() {
    for (const dino of this.living) this.look(dino);
  }

  look(dino) {
    dino.silhouette.look(this.course.time, inkOfSprites(this.course, dino));
  }

  observe(target, at, dino) {
    if (this.pictured) return target.set(dino.silhouette.values, at);
    const { speed, horizon, dinoX, width, timing, speedometer } = this.course;
    const seen = speedometer === null ? speed : speedometer.speed;
    this.observer.course(target, at, seen, horizon.obstacles, dinoX, width, timing.hertz);
    this.observer.dino(target, at, dino.trex);
  }

  /** Play one display frame. */
  frame() {
    const { timing } = this.course;
    if (this.untilDecision === 0 && this.observation !== null) this.decide();
    this.untilDecision = (this.untilDecision || this.interval) - 1;
    this.frames++;
    this.update(timing.next(), true);
    if (timing.doubled && this.living.length > 0) this.update(timing.next(), false);
    if (this.pictured && this.untilDecision === 0) this.lookAll();
  }

  /** Play up to the next decision. */
  step() {
    if (this.stepMargin > 0) for (const dino of this.living) dino.clearance = this.stepMargin;
    do this.frame();
    while (this.untilDecision > 0 && this.living.length > 0);
  }

  /** Play up to the next decision with an action from outside, unless the first dino's episode has ended. */
  follow(action) {
    const dino = this.dinos[0];
    if (dino.outcome !== null) return;
    dino.chosen = action;
    this.step();
  }

  /** Let each dino whose cached decision has expired choose its action. */
  decide() {
    const { course, living, tracker, observation, onDecision } = this;
    const { distance } = course;
    if (onDecision !== null || (tracker.isDue(course) && tracker.look(course))) this.expireAll();
    if (distance < this.stillUntil) return;
    let stillUntil = Infinity;
    // What the dinos share is observed once.
    let observed = false;
    for (let index = 0; index < living.length; index++) {
      const dino = living[index];
      const { trex, network, cache } = dino;
      if (cache === null ? network !== null : !cache.holds(distance, trex)) {
        if (observed && !this.pictured) this.observer.dino(observation, 0, trex);
        else this.observe(observation, 0, dino);
        observed = true;
        dino.chosen = network.act(observation);
        if (cache !== null) cache.keep(network, distance, tracker.runAPixel, trex);
        if (onDecision !== null) onDecision(dino);
      }
      if (stillUntil > 0) stillUntil = cache !== null && dino.isSteady() ? Math.min(stillUntil, cache.until) : 0;
    }
    this.stillUntil = stillUntil;
  }

  expireAll() {
    this.stillUntil = 0;
    for (const { cache } of this.living) cache?.expire();
  }

  update(elapsed, pressing) {
    const { course } = this;
    const { speed, time } = course;
    course.moveObstacles(elapsed);
    const threat = this.threat();
    if (threat !== null || !(this.stillUntil > 0)) {
      this.moveDinos(elapsed, pressing, threat, speed, time);
      if (this.living.length === 0) return;
    }
    course.runOn(elapsed);
    if (course.distance > this.nearCap && course.score >= this.cap) this.finishAll();
  }

  moveDinos(elapsed, pressing, threat, speed, time) {
    const { living, delay } = this;
    // The game's test starts by comparing outer boxes; it is skipped where those are far apart.
    const above = threat === null ? 0 : threat.yPos - this.dinoHeight;
    const below = threat === null ? 0 : threat.yPos + threat.typeConfig.height;
    let crashed = false;
    for (let index = 0; index < living.length; index++) {
      const dino = living[index];
      const { trex } = dino;
      if (pressing) dino.hold(delay > 0 ? dino.afterDelay(time, delay) : dino.chosen, speed);
      if (trex.jumping) trex.updateJump(elapsed);
      if (threat !== null && trex.yPos > above && trex.yPos < below) {
        if (game.runner.checkForCollision(threat, trex)) {
          this.finish(dino, threat);
          crashed = true;
          continue;
        }
        if (this.reach > 0) this.measureClearance(dino, threat);
      }
      // Apart from ending a fast fall, Trex.update only animates.
      if (trex.speedDrop) trex.update(elapsed);
    }
    if (crashed) this.living = living.filter(isLiving);
  }

  /** Lower a living dino's clearance to the furthest that it could stand to the left or right and not be hit. */
  measureClearance(dino, threat) {
    const { trex } = dino;
    const pixelsAFrame = this.course.speed * this.sixtiethsAFrame;
    const widest = Math.floor(dino.clearance * pixelsAFrame + 1e-6);
    let pixels = widest;
    // Standing up just behind a pterodactyl is no risk, while landing just behind a cactus is.
    while (pixels > 0 && (wouldHit(threat, trex, pixels) || (trex.jumping && wouldHit(threat, trex, -pixels)))) pixels--;
    if (pixels < widest) dino.clearance = pixels / pixelsAFrame;
  }

  /** The game tests only its first obstacle. Returns it while it is level with the dinos. */
  threat() {
    const { horizon, dinoX } = this.course;
    if (horizon.obstacles.length === 0) return null;
    const { xPos, width } = horizon.obstacles[0];
    const isLevel = xPos - this.reach < dinoX + this.dinoWidth && xPos + width + this.reach > dinoX;
    return isLevel ? horizon.obstacles[0] : null;
  }

  finishAll() {
    for (const dino of this.living) this.finish(dino, null);
    this.living = this.living.filter(isLiving);
  }

  finish(dino, obstacle) {
    const { course } = this;
    if (this.pictured) this.look(dino);
    dino.outcome = {
      score: Math.min(course.score, this.cap),
      frames: course.updates,
      obstacle: obstacle === null ? 0 : OBSTACLE_TYPES.indexOf(obstacle.typeConfig.type) + 1,
      size: obstacle?.size ?? 0,
      y: obstacle?.yPos ?? 0,
      speed: course.speed,
      hertz: course.timing.hertz,
      time: course.time,
      clearance: obstacle === null ? dino.clearance : 0,
    };
  }
}
