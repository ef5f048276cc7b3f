// Plays the game's own Runner as a person would: it looks, decides and works the keys.
import { buildNetwork } from "../networks/build.js";
import { Dino } from "./controls.js";
import { Observer } from "./observe.js";

export class Pilot {
  constructor(runner, settings, network, course, keys) {
    this.runner = runner;
    this.observer = new Observer(settings.observation);
    this.observation = new Float64Array(this.observer.size);
    this.dino = new Dino(runner.tRex, buildNetwork(network, this.observer.size, course), keys);
    this.interval = settings.decision_interval;
    this.delay = settings.reaction_delay;
    this.frames = 0;
  }

  observe(hertz) {
    const { runner, observer, observation } = this;
    const { tRex, currentSpeed, horizon, dimensions } = runner;
    observer.course(observation, 0, currentSpeed, horizon.obstacles, tRex.xPos, dimensions.width, hertz);
    observer.dino(observation, 0, tRex);
    return observation;
  }

  /** Count a frame, and say whether it is one to decide at. */
  isDue() {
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
