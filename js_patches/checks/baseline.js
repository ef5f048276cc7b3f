// The two customary ways to run the game, which the benchmark compares dinolab with.
import { wallClock } from "../boot/clock.js";
import { directKeys, eventKeys } from "../player/controls.js";
import { Reference } from "./reference.js";

let reference = null;

/** The game's own loop on the virtual clock, drawing nothing. */
export function runReference({ game, course, network, milliseconds }) {
  const deadline = wallClock() + milliseconds;
  let updates = 0;
  while (wallClock() < deadline) {
    if (reference === null || reference.runner.crashed) reference = new Reference(game, course, network, directKeys);
    for (let count = 0; count < 4096 && !reference.runner.crashed; count++, updates++) reference.frame();
  }
  reference = null;
  return { updates };
}

/** One frame for one WebDriver call: send a key, update, read the state. */
export function referenceFrame(game, action) {
  if (reference === null || reference.runner.crashed) reference = new Reference(game, 0, null, eventKeys);
  const { pilot } = reference;
  pilot.dino.chosen = action;
  reference.frame();
  return Array.from(pilot.observe(reference.timing.hertz));
}
