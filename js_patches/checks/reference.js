// A course played by the game's own Runner.update: what the flock is checked and timed against.
import { tick } from "../boot/clock.js";
import { game } from "../boot/game.js";
import { Pilot } from "../player/pilot.js";
import { Course } from "../sim/course.js";

export class Reference {
  constructor(settings, number, network, keys) {
    const { runner } = game;
    // Only the starting conditions are borrowed; the Runner does all the playing.
    const course = new Course(number, settings);
    this.timing = course.timing;
    Object.assign(runner.config, { maxSpeed: course.topSpeed, acceleration: course.acceleration });
    runner.canvasCtx = game.pen;
    runner.horizon = course.horizon;
    runner.tRex = course.newTrex();
    runner.distanceMeter = game.newMeter(course.width);
    runner.activated = true;
    runner.gameOver();
    runner.restart();
    // Restarting ran one empty update, which raised the speed.
    runner.setSpeed(runner.config.speed);
    this.runner = runner;
    this.pilot = new Pilot(runner, settings, network, number, keys);
  }

  frame() {
    const { runner, timing } = this;
    this.pilot.steer(timing.hertz);
    tick(runner, timing.next());
    if (timing.doubled && !runner.crashed) tick(runner, timing.next());
  }
}
