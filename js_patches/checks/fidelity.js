// Plays a course twice, frame by frame: in a flock, and in the game's own loop with key events.
import { JUMP } from "../boot/constants.js";
import { game } from "../boot/game.js";
import { mix } from "../boot/random.js";
import { eventKeys } from "../player/controls.js";
import { Flock } from "../sim/flock.js";
import { Reference } from "./reference.js";

function snapshot(trex, obstacles, speed, distance, crashed) {
  const state = { crashed, speed, distance, "dino y": trex.yPos, "dino velocity": trex.jumpVelocity };
  // The game poses a crashed dino, and that moves it.
  if (!crashed) {
    state["dino x"] = trex.xPos;
    state["dino pose"] = trex.jumping + 2 * trex.ducking + 4 * trex.speedDrop;
  }
  state.obstacles = obstacles.length;
  return [state, ...obstacles.map(({ xPos, yPos, width, gap }) => ({ xPos, yPos, width, gap }))];
}

const number = new Float64Array(1);
const words = new Int32Array(number.buffer);

function digestWith(digest, value) {
  number[0] = value;
  return mix(mix(digest ^ words[0]) + words[1]);
}

/** Count the frames that show each behaviour, so that a test can tell that it covered them. */
function noteCoverage(seen, reference, heldBefore) {
  const { tRex, horizon, inverted } = reference.runner;
  const first = horizon.obstacles[0];
  const note = (name) => (seen[name] = (seen[name] ?? 0) + 1);
  if (inverted) note("night");
  if (tRex.ducking) note("ducking");
  if (tRex.speedDrop) note("fast fall");
  if (heldBefore === JUMP && reference.pilot.dino.held !== JUMP && tRex.jumpVelocity < 0) note("short jump");
  if (first?.typeConfig.type === "pterodactyl" && first.xPos < tRex.xPos) note(`pterodactyl at ${first.yPos}`);
}

function playBoth(report, settings, course, cap, network) {
  const flock = new Flock(settings, course, Infinity, [network]);
  const reference = new Reference(settings, course, network, eventKeys);
  const { runner } = reference;
  const [dino] = flock.dinos;
  while (!runner.crashed && game.score(runner.distanceRan) < cap) {
    const heldBefore = dino.held;
    flock.frame();
    reference.frame();
    const { horizon, speed, distance } = flock.course;
    const ours = snapshot(dino.trex, horizon.obstacles, speed, distance, dino.outcome !== null);
    const theirs = snapshot(
      runner.tRex,
      runner.horizon.obstacles,
      runner.currentSpeed,
      runner.distanceRan,
      runner.crashed,
    );
    for (let part = 0; part < theirs.length; part++) {
      for (const name in theirs[part]) {
        const value = theirs[part][name];
        if (value !== ours[part][name]) {
          return `course ${course}, frame ${flock.frames}: ${name} is ${value} in the game, ${ours[part][name]} here`;
        }
        report.digest = digestWith(report.digest, value);
      }
    }
    noteCoverage(report.seen, reference, heldBefore);
    report.frames++;
  }
  report.crashes += runner.crashed;
  if (!runner.crashed) return null;
  const shown = Number(runner.distanceMeter.digits.join(""));
  const { score } = dino.outcome;
  report.digest = digestWith(report.digest, shown);
  return shown === score ? null : `course ${course}: the score is ${shown} in the game, ${score} here`;
}

export function compare({ trials }) {
  const report = { mismatch: null, digest: 0, frames: 0, crashes: 0, seen: {} };
  for (const { game: settings, course, cap, network } of trials) {
    report.mismatch ??= playBoth(report, settings, course, cap, network);
  }
  return report;
}
