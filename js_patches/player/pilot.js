// Plays the game's own Runner as a person would: it looks, decides and works the keys.
import { buildNetwork } from "../networks/build.js";
import { Dino } from "./controls.js";
import { Observer } from "./observe.js";
import { inkOnCanvas, Silhouette } from "./silhouette.js";
import { Speedometer } from "./speedometer.js";

export class Pilot {
  constructor(runner, settings, network, course, keys) {
    this.runner = runner;
    this.observer = new Observer(settings.observation);
    this.observation = new Float64Array(this.observer.size);
    this.dino = new Dino(runner.tRex, buildNetwork(network, this.observer.size, course), keys);
    this.speedometer = settings.observation === "motion" ? new Speedometer() : null;
    if (this.observer.pictured) this.dino.silhouette = new Silhouette();
    this.interval = settings.decision_interval;
    this.delay = settings.reaction_delay;
    this.frames = 0;
  }

  observe(hertz) {
    const { runner, observer, observation } = this;
    if (observer.pictured) return this.dino.silhouette.look(runner.runningTime, inkOnCanvas(runner));
    const { tRex, currentSpeed, horizon, dimensions } = runner;
    const speed = this.speedometer?.speed ?? currentSpeed;
    observer.course(observation, 0, speed, horizon.obstacles, tRex.xPos, dimensions.width, hertz);
    observer.dino(observation, 0, tRex);
    return observation;
  }

  /** Take note of a frame, and say whether it is one to decide at. */
  isDue() {
    const { horizon, tRex, dimensions, runningTime } = this.runner;
    this.speedometer?.note(horizon.obstacles, tRex.xPos, dimensions.width, runningTime);
    return this.frames++ % this.interval === 0;
  }

  workKeys() {
    const { runner, dino, delay } = this;
    dino.hold(delay > 0 ? dino.afterDelay(runner.runningTime, delay) : dino.chosen, runner.currentSpeed);
  }

  /** Call once before each display frame. */
  steer(hertz) {
    const { dino } = this;
    if (this.isDue() && dino.network !== null) dino.chosen = dino.network.act(this.observe(hertz));
    this.workKeys();
  }
}
