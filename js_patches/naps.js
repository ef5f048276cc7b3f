// Spares a flock most of its decisions. A dino naps, keeping its action, until something may have moved
// further than the leeway of its last decision. It acts exactly as if it had decided at every frame.
const { firstAhead, visible, SPEED_PLAY } = dinolab;

class Nap {
  constructor(leeway) {
    this.leeway = leeway;
    this.until = -Infinity;
    this.pixels = NaN;
    this.y = NaN;
    // A number, since comparing the game's booleans costs a call.
    this.ducking = 0;
  }

  goesOn(distance, trex) {
    return (
      distance < this.until && Math.abs(trex.yPos - this.y) <= this.pixels && (trex.ducking ? 1 : 0) === this.ducking
    );
  }

  /** Call straight after the network has decided. */
  begin(distance, runAPixel, trex) {
    const pixels = this.leeway.pixels(trex.jumping);
    this.pixels = trex.jumping ? pixels : 0;
    this.until = distance + pixels * runAPixel;
    this.y = trex.yPos;
    this.ducking = trex.ducking ? 1 : 0;
  }

  end() {
    this.until = -Infinity;
  }
}

/** Pixels until an obstacle comes on screen, if it has yet to. */
function toScreen(obstacle, width) {
  return obstacle.xPos >= width ? obstacle.xPos - width : Infinity;
}

/** Tells when a leeway no longer holds: another obstacle is in view, or the speed has risen past its play. */
class Lookout {
  constructor() {
    this.first = null;
    this.second = null;
    this.fastest = -Infinity;
    this.reshuffles = 0;
    this.due = -Infinity;
    // The least distance that the course runs while an obstacle moves a pixel: some fly towards the dino.
    this.runAPixel = NaN;
  }

  isDue(course) {
    return course.distance >= this.due || course.speed > this.fastest || course.reshuffles !== this.reshuffles;
  }

  /** Returns whether the view has changed. */
  look({ horizon: { obstacles }, dinoX, width, speed, distance, reshuffles }) {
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
    if (first === this.first && second === this.second && speed <= this.fastest) return false;
    this.first = first;
    this.second = second;
    this.fastest = speed + SPEED_PLAY;
    return true;
  }
}

Object.assign(dinolab, { Lookout, Nap });
