// Saves open games and restores them, in this browser or another.
// A course follows from its number and its age, so only the dino's state is stored.
const { slots, requests, wallClock, SLICE_MS } = dinolab;

function copyPose(from, to) {
  to.yPos = from.yPos;
  to.jumpVelocity = from.jumpVelocity;
  to.jumping = from.jumping;
  to.ducking = from.ducking;
  to.speedDrop = from.speedDrop;
  to.reachedMinHeight = from.reachedMinHeight;
  return to;
}

function save({ course, frames, untilDecision, dinos: [dino] }, network) {
  const { chosen, held, delayed, outcome, trex } = dino;
  return {
    course: course.number,
    updates: course.updates,
    frames,
    untilDecision,
    network,
    memory: dino.network?.memory ? Array.from(dino.network.memory) : null,
    dino: { chosen, held, delayed, outcome },
    status: trex.status,
    trex: copyPose(trex, {}),
  };
}

function restore(flock, saved) {
  const { course } = flock;
  const { chosen, held, delayed, outcome } = saved.dino;
  while (course.updates < saved.updates) {
    const elapsed = course.timing.next();
    course.moveObstacles(elapsed);
    if (course.updates < saved.updates || !outcome?.obstacle) course.runOn(elapsed);
  }
  flock.frames = saved.frames;
  flock.untilDecision = saved.untilDecision;
  flock.living = outcome === null ? [...flock.dinos] : [];
  for (const dino of flock.dinos) {
    dino.chosen = chosen;
    dino.held = held;
    dino.delayed = delayed && [...delayed];
    dino.outcome = outcome;
    dino.trex.speedDrop = false;
    dino.trex.update(0, saved.status);
    copyPose(saved.trex, dino.trex);
    if (saved.memory !== null) dino.network.memory.set(saved.memory);
  }
}

Object.assign(dinolab, { saveFlock: save, restoreFlock: restore });

requests.save_games = ({ slot }) => {
  const { flocks, networks } = slots[slot];
  return { games: flocks.map((flock, index) => save(flock, networks[index])) };
};

/** Restores as many games as fit in a slice of time, and says how many are done. */
requests.restore_games = ({ slot, first, saved }) => {
  const games = slots[slot];
  const deadline = wallClock() + SLICE_MS;
  let index = first;
  for (const game of saved) {
    games.networks[index] = game.network;
    games.flocks[index] = games.newFlock(index, game.course);
    restore(games.flocks[index++], game);
    if (wallClock() > deadline) break;
  }
  return { done: index };
};
