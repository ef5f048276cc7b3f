// The requests about open games. Each set of games has a slot, so that several can be open at once.
import { wallClock, SLICE_MS } from "../boot/clock.js";
import { photographAll } from "../drawing/photograph.js";
import { outcomeNumbers } from "../sim/flock.js";
import { capture, restore } from "../sim/state.js";
import { ActionTree } from "./action_tree.js";
import { Games } from "./games.js";
import { Speculation } from "./speculation.js";

const KINDS = { plain: Games, tree: ActionTree, speculation: Speculation };
const SLOT_BYTES = 4;

const slots = new Map();

/** Slots that Python no longer uses are freed on the way. */
export function open(request) {
  const inUse = new Set(request.in_use);
  for (const slot of slots.keys()) if (!inUse.has(slot)) slots.delete(slot);
  slots.set(request.slot, new KINDS[request.kind](request));
}

export function step(message) {
  return slots.get(new DataView(message).getUint32(0, true)).step(new Uint8Array(message, SLOT_BYTES));
}

export const report = ({ slot }) => slots.get(slot).reportAll();

/** Hand games to new networks, then let every game's own network play on for a stretch of game time. */
export function run({ slot, births, milliseconds }) {
  const games = slots.get(slot);
  for (const [index, course, network] of births) games.start(index, course, network);
  for (const flock of games.flocks) {
    const until = flock.course.time + milliseconds;
    while (flock.living.length > 0 && flock.course.time < until) flock.step();
  }
  return games.reportAll();
}

export function save({ slot }) {
  const { flocks, networks } = slots.get(slot);
  return { games: flocks.map((flock, index) => ({ ...capture(flock), network: networks[index] })) };
}

/** Restores as many games as fit in a slice of time, and says how many are done. */
export function load({ slot, first, saved }) {
  const games = slots.get(slot);
  const deadline = wallClock() + SLICE_MS;
  let index = first;
  for (const state of saved) {
    const flock = games.start(index++, state.course, state.network);
    restore(flock, state, [flock.dinos[0]]);
    if (wallClock() > deadline) break;
  }
  return { done: index };
}

export const outcomes = ({ slot }) => ({
  outcomes: slots.get(slot).flocks.flatMap(({ dinos: [dino] }) => outcomeNumbers(dino)),
});

export const photograph = ({ slot }) => photographAll(slots.get(slot).flocks);
