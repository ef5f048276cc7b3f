// What a policy sees. Lengths run from the dino's left edge and heights from the ground.
// Obstacles that are off the screen or behind the dino are left out: a player cannot use them.
// Values are rounded to single precision, so Python and the page see the same numbers.
import { LARGEST_INPUT, OBSTACLE_TYPES } from "../boot/constants.js";
import { CELLS } from "./silhouette.js";

const { fround } = Math;

const PER_SPEED = 1 / 10;
const PER_LENGTH = 1 / 300;
const PER_HEIGHT = 1 / 100;
const PER_FRAME = 1 / 60;
const GROUND = 140;
// A ducking dino passes under anything higher.
const LOWEST_FLIGHT = 20;
export const FAR = 900;

// How each input can change while the same obstacles stay in view and the speed rises by at most SPEED_SLACK:
// at a rate for each pixel of a motion, or by at most its slack.
export const SPEED_SLACK = 0.05;
// A measured speed wavers, by this much either way.
export const SEEN_SPEED_SLACK = 0.4;
const FIRST = { motion: "first obstacle", rate: -PER_LENGTH };
const SECOND = { motion: "second obstacle", rate: -PER_LENGTH };
const RISE = { motion: "dino", rate: PER_HEIGHT };
const SPEED = { slack: SPEED_SLACK * PER_SPEED };
const STILL = {};
const FREE = { slack: Infinity };
const EDGES = [SPEED, RISE, RISE, FIRST, FIRST, STILL, STILL, SECOND, SECOND, STILL, STILL];
const CHANGES = {
  edges: EDGES,
  rich: [...EDGES, FREE, FREE, FREE],
  motion: [{ slack: 2 * SEEN_SPEED_SLACK * PER_SPEED }, STILL, RISE, FIRST, FIRST, STILL, STILL],
  nearest: [SPEED, FIRST, STILL, STILL, STILL],
  silhouette: Array(2 * CELLS).fill(FREE),
};

function writeEdges(inputs, at, obstacle, dinoX) {
  if (obstacle === null) {
    inputs[at] = inputs[at + 1] = FAR * PER_LENGTH;
    inputs[at + 2] = inputs[at + 3] = 0;
    return;
  }
  const left = obstacle.xPos - dinoX;
  const top = GROUND - obstacle.yPos;
  inputs[at] = fround(left * PER_LENGTH);
  inputs[at + 1] = fround((left + obstacle.width) * PER_LENGTH);
  inputs[at + 2] = fround(top * PER_HEIGHT);
  inputs[at + 3] = fround((top - obstacle.typeConfig.height) * PER_HEIGHT);
}

/** Counted in frames of the display at hand. The game's speed is in pixels a sixtieth of a second. */
function timeToContact(obstacle, dinoX, speed, hertz) {
  const sixtieths = obstacle === null ? FAR / speed : (obstacle.xPos - dinoX) / (speed + obstacle.speedOffset);
  return fround(Math.min(((sixtieths * hertz) / 60) * PER_FRAME, LARGEST_INPUT));
}

export function visible(obstacles, index, width) {
  return index < obstacles.length && obstacles[index].xPos < width ? obstacles[index] : null;
}

/** The index of the first obstacle that the dino has yet to leave behind. */
export function firstAhead(obstacles, dinoX) {
  let index = 0;
  while (index < obstacles.length && obstacles[index].xPos + obstacles[index].width <= dinoX) index++;
  return index;
}

/** The nearest obstacle in view that the dino has yet to leave behind, or null. */
export const nextObstacle = (obstacles, dinoX, width) => visible(obstacles, firstAhead(obstacles, dinoX), width);

export class Observer {
  constructor(kind) {
    this.changes = CHANGES[kind];
    this.size = this.changes.length;
    // A picture is not measured from the game's state: each dino has a Silhouette.
    this.pictured = kind === "silhouette";
    this.rich = kind === "rich";
    this.motion = kind === "motion";
    this.nearest = kind === "nearest";
  }

  /** Write the half that every dino on a course shares. For `motion`, the speed is a speedometer's. */
  course(inputs, at, speed, obstacles, dinoX, width, hertz) {
    const index = firstAhead(obstacles, dinoX);
    const first = visible(obstacles, index, width);
    inputs[at] = fround(speed * PER_SPEED);
    if (this.nearest) {
      writeEdges(inputs, at + 1, first, dinoX);
      inputs[at + 2] = inputs[at + 3];
      inputs[at + 3] = first === null ? 0 : fround(first.width * PER_HEIGHT);
      inputs[at + 4] = first === null ? 0 : OBSTACLE_TYPES.indexOf(first.typeConfig.type) + 1;
      return;
    }
    writeEdges(inputs, at + 3, first, dinoX);
    if (this.motion) {
      inputs[at + 6] = inputs[at + 6] > LOWEST_FLIGHT * PER_HEIGHT ? 1 : 0;
      return;
    }
    const second = visible(obstacles, index + 1, width);
    writeEdges(inputs, at + 7, second, dinoX);
    if (this.rich) {
      inputs[at + 12] = timeToContact(first, dinoX, speed, hertz);
      inputs[at + 13] = timeToContact(second, dinoX, speed, hertz);
    }
  }

  /** Write one dino's own half. */
  dino(inputs, at, trex) {
    if (this.nearest) return;
    const bottom = trex.groundYPos - trex.yPos;
    const height = trex.ducking ? trex.config.heightDuck : trex.config.height;
    inputs[at + 1] = this.motion ? (trex.jumping ? 1 : 0) : fround((bottom + height) * PER_HEIGHT);
    inputs[at + 2] = fround(bottom * PER_HEIGHT);
    if (this.rich) {
      const falling = trex.jumpVelocity * (trex.speedDrop ? trex.config.speedDropCoefficient : 1);
      inputs[at + 11] = fround((0 - falling) * PER_SPEED);
    }
  }
}
