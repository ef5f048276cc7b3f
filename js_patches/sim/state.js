// Captures a game as JSON data, and restores it: later, in another browser, or after a look ahead.
// A course follows from its number and its age, so only the dino's state is stored.
import { ViewTracker } from "./decision_cache.js";

function copyPose(from, to) {
  to.yPos = from.yPos;
  to.jumpVelocity = from.jumpVelocity;
  to.jumping = from.jumping;
  to.ducking = from.ducking;
  to.speedDrop = from.speedDrop;
  to.reachedMinHeight = from.reachedMinHeight;
  return to;
}

export function captureDino({ chosen, held, delayed, outcome, trex, network, silhouette }) {
  return {
    ...(silhouette && { silhouette: silhouette.capture() }),
    memory: network?.memory ? Array.from(network.memory) : null,
    dino: { chosen, held, delayed: delayed && [...delayed], outcome },
    status: trex.status,
    trex: copyPose(trex, {}),
  };
}

export function restoreDino(dino, state) {
  const { chosen, held, delayed, outcome } = state.dino;
  dino.chosen = chosen;
  dino.held = held;
  dino.delayed = delayed && [...delayed];
  dino.outcome = outcome;
  dino.trex.speedDrop = false;
  dino.trex.update(0, state.status);
  copyPose(state.trex, dino.trex);
  if (state.memory !== null) dino.network.memory.set(state.memory);
  dino.silhouette?.restore(state.silhouette);
}

/** The state of a flock's first dino. Checkpoints store these keys. */
export function capture({ course, frames, untilDecision, dinos }) {
  return { course: course.number, updates: course.updates, frames, untilDecision, ...captureDino(dinos[0]) };
}

/** Put some of a flock's dinos into a captured state of its course. Only those play on. */
export function restore(flock, state, dinos = flock.dinos) {
  const { outcome } = state.dino;
  flock.course.seek(state.updates, outcome?.obstacle > 0);
  flock.frames = state.frames;
  flock.untilDecision = state.untilDecision;
  flock.living = outcome === null ? [...dinos] : [];
  flock.tracker = new ViewTracker();
  for (const dino of dinos) restoreDino(dino, state);
}

/** Let `explore` play on from here, then put the first dino back. It is given the state that it starts from. */
export function lookAhead(flock, explore) {
  const state = capture(flock);
  flock.course.mark();
  explore(state);
  restore(flock, state, [flock.dinos[0]]);
}
