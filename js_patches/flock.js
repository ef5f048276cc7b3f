// Any number of dinos on one course: the half of Runner.update that depends on the dino.
// Jumps and collisions run the game's own methods, on the game's own Trex objects.
const { game, Course, Dino, Observer, buildNetwork, directKeys, inputs, OBSTACLE_TYPES } = dinolab;

class Flock {
  constructor(settings, number, cap, networks) {
    const course = (this.course = new Course(number, settings));
    this.observer = new Observer(settings.observation);
    this.interval = settings.decision_interval;
    this.delay = settings.reaction_delay;
    this.cap = cap;
    // Rounding can lift the score to the cap a little early; before this distance it cannot.
    this.nearCap = ((cap - 1) / game.score(1e9)) * 1e9;
    this.dinos = networks.map(
      (data) => new Dino(course.newTrex(), buildNetwork(data, this.observer.size, number), directKeys),
    );
    this.living = [...this.dinos];
    this.hasNetworks = networks.some((data) => data !== null);
    const { width, height } = game.runner.tRex.config;
    this.dinoWidth = width;
    this.dinoHeight = height;
    this.frames = 0;
    this.untilDecision = 0;
    this.onDecision = null;
  }

  observeCourse(target, at) {
    const { speed, horizon, dinoX, width, timing } = this.course;
    this.observer.course(target, at, speed, horizon.obstacles, dinoX, width, timing.hertz);
  }

  /** Play one display frame. */
  frame() {
    const { timing } = this.course;
    const deciding = this.untilDecision === 0 && this.hasNetworks;
    this.untilDecision = (this.untilDecision || this.interval) - 1;
    this.frames++;
    if (deciding) this.observeCourse(inputs, 0);
    this.update(timing.next(), deciding, true);
    if (timing.doubled && this.living.length > 0) this.update(timing.next(), false, false);
  }

  /** Play up to the next decision. */
  step() {
    do this.frame();
    while (this.untilDecision > 0 && this.living.length > 0);
  }

  update(elapsed, deciding, pressing) {
    const { course, living, observer, delay, onDecision } = this;
    const { speed, time } = course;
    course.moveObstacles(elapsed);
    const threat = this.threat();
    // The game's test starts by comparing outer boxes; it is skipped where those are far apart.
    const above = threat === null ? 0 : threat.yPos - this.dinoHeight;
    const below = threat === null ? 0 : threat.yPos + threat.typeConfig.height;
    let crashed = false;
    for (let index = 0; index < living.length; index++) {
      const dino = living[index];
      const { trex, network } = dino;
      if (deciding && network !== null) {
        observer.dino(inputs, 0, trex);
        dino.chosen = network.act();
        if (onDecision !== null) onDecision(dino);
      }
      if (pressing) dino.hold(delay > 0 ? dino.afterDelay(time, delay) : dino.chosen, speed);
      if (trex.jumping) trex.updateJump(elapsed);
      if (threat !== null && trex.yPos > above && trex.yPos < below && game.runner.checkForCollision(threat, trex)) {
        this.finish(dino, threat);
        crashed = true;
      } else if (trex.speedDrop) {
        // Apart from ending a fast fall, Trex.update only animates.
        trex.update(elapsed);
      }
    }
    if (crashed) {
      this.living = living.filter((dino) => dino.outcome === null);
      if (this.living.length === 0) return;
    }
    course.runOn(elapsed);
    if (course.distance > this.nearCap && course.score >= this.cap) this.finishAll();
  }

  /** The game tests only its first obstacle. Returns it while it is level with the dinos. */
  threat() {
    const { horizon, dinoX } = this.course;
    if (horizon.obstacles.length === 0) return null;
    const first = horizon.obstacles[0];
    return first.xPos < dinoX + this.dinoWidth && first.xPos + first.width > dinoX ? first : null;
  }

  finishAll() {
    for (const dino of this.living) this.finish(dino, null);
    this.living = [];
  }

  finish(dino, obstacle) {
    const { course } = this;
    dino.outcome = {
      score: Math.min(course.score, this.cap),
      frames: course.updates,
      obstacle: obstacle === null ? 0 : OBSTACLE_TYPES.indexOf(obstacle.typeConfig.type) + 1,
      size: obstacle?.size ?? 0,
      y: obstacle?.yPos ?? 0,
      speed: course.speed,
      hertz: course.timing.hertz,
      time: course.time,
    };
  }
}

dinolab.Flock = Flock;
