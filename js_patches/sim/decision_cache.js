// Spares a flock most of its decisions. A dino keeps its last action until something may have moved far enough
// to change it, which networks/sensitivity.js works out. It acts exactly as if it had decided at every frame.
import { firstAhead, visible, SEEN_SPEED_SLACK, SPEED_SLACK } from "../player/observe.js";

/** A number, since comparing the game's booleans costs a call. */
const poseOf = (trex) => (trex.ducking ? 1 : 0) + (trex.jumping ? 2 : 0);

export class CachedDecision {
  constructor(sensitivity) {
    this.sensitivity = sensitivity;
    this.until = -Infinity;
    this.pixels = NaN;
    this.y = NaN;
    this.pose = 0;
  }

  holds(distance, trex) {
    return (
      distance < this.until && Math.abs(trex.yPos - this.y) <= this.pixels && poseOf(trex) === this.pose
    );
  }

  /** Keep a network's latest decision. */
  keep(network, distance, runAPixel, trex) {
    const pixels = this.sensitivity.pixels(network, trex.jumping);
    this.pixels = trex.jumping ? pixels : 0;
    this.until = distance + pixels * runAPixel;
    this.y = trex.yPos;
    this.pose = poseOf(trex);
  }

  expire() {
    this.until = -Infinity;
  }
}

/** Pixels until an obstacle comes on screen, if it has yet to. */
function toScreen(obstacle, width) {
  return obstacle.xPos >= width ? obstacle.xPos - width : Infinity;
}

/** Tells when cached decisions expire: another obstacle is in view, or the speed has moved past its slack. */
export class ViewTracker {
  constructor() {
    this.first = null;
    this.second = null;
    this.fastest = -Infinity;
    this.seenSpeed = NaN;
    this.reshuffles = 0;
    this.due = -Infinity;
    // The least distance that the course runs while an obstacle moves a pixel: some fly towards the dino.
    this.runAPixel = NaN;
  }

  isDue(course) {
    return course.distance >= this.due || course.reshuffles !== this.reshuffles || this.isPastSlack(course);
  }

  isPastSlack({ speed, speedometer }) {
    return speed > this.fastest || (speedometer !== null && Math.abs(speedometer.speed - this.seenSpeed) > SEEN_SPEED_SLACK);
  }

  /** Returns whether the view has changed. */
  look(course) {
    const { horizon, dinoX, width, speed, distance, reshuffles, speedometer } = course;
    const { obstacles } = horizon;
    const index = firstAhead(obstacles, dinoX);
    const first = visible(obstacles, index, width);
    const second = visible(obstacles, index + 1, width);
    let pixels = first === null ? Infinity : first.xPos + first.width - dinoX;
    let headwind = 0;
    for (let ahead = index; ahead < obstacles.length; ahead++) {
      pixels = Math.min(pixels, toScreen(obstacles[ahead], width));
      headwind = Math.max(headwind, obstacles[ahead].speedOffset);
    }
    this.runAPixel = speed / (speed + headwind);
    this.due = distance + (pixels - 1) * this.runAPixel;
    this.reshuffles = reshuffles;
    if (first === this.first && second === this.second && !this.isPastSlack(course)) return false;
    this.first = first;
    this.second = second;
    this.fastest = speed + SPEED_SLACK;
    if (speedometer !== null) this.seenSpeed = speedometer.speed;
    return true;
  }
}
