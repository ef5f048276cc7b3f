// The two customary ways to run the game, which the benchmark compares dinolab with.
const { Reference, directKeys, eventKeys, inputs, requests, wallClock } = dinolab;

let reference = null;

/** The game's own loop on the virtual clock, drawing nothing. */
requests.run_reference = ({ game, course, network, milliseconds }) => {
  const deadline = wallClock() + milliseconds;
  let updates = 0;
  while (wallClock() < deadline) {
    if (reference === null || reference.runner.crashed) reference = new Reference(game, course, network, directKeys);
    for (let count = 0; count < 4096 && !reference.runner.crashed; count++, updates++) reference.frame();
  }
  reference = null;
  return { updates };
};

/** One frame for one WebDriver call: send a key, update, read the state. */
dinolab.referenceFrame = (game, action) => {
  if (reference === null || reference.runner.crashed) reference = new Reference(game, 0, null, eventKeys);
  const { pilot } = reference;
  pilot.dino.chosen = action;
  reference.frame();
  pilot.observe(reference.timing.hertz);
  return Array.from(inputs.subarray(0, pilot.observer.size));
};
