// Plays the game's own Runner as a person would: it looks, decides and works the keys.
const { Dino, Observer, buildNetwork, inputs } = dinolab;

class Pilot {
  constructor(runner, settings, network, course, keys) {
    this.runner = runner;
    this.observer = new Observer(settings.observation);
    this.dino = new Dino(runner.tRex, buildNetwork(network, this.observer.size, course), keys);
    this.interval = settings.decision_interval;
    this.delay = settings.reaction_delay;
    this.frames = 0;
  }

  observe(hertz) {
    const { runner, observer } = this;
    const { tRex, currentSpeed, horizon, dimensions } = runner;
    observer.course(inputs, 0, currentSpeed, horizon.obstacles, tRex.xPos, dimensions.width, hertz);
    observer.dino(inputs, 0, tRex);
  }

  /** Call once before each display frame. */
  steer(hertz) {
    const { runner, dino, delay } = this;
    if (this.frames++ % this.interval === 0 && dino.network !== null) {
      this.observe(hertz);
      dino.chosen = dino.network.act();
    }
    dino.hold(delay > 0 ? dino.afterDelay(runner.runningTime, delay) : dino.chosen, runner.currentSpeed);
  }
}

dinolab.Pilot = Pilot;
