// Builds the evaluator for a saved network. Each has `act(observation)`, which returns an action; `activity()`, the
// values behind its latest decision; and as `memory` whatever it carries between decisions.
import { RandomActions, RecordedActions } from "./blind.js";
import { FeedForward, Recurrent } from "./graph.js";
import { Dense, Lstm } from "./layers.js";

const KINDS = { graph: FeedForward, dense: Dense, lstm: Lstm, random: RandomActions, recorded: RecordedActions };

/** A dino without a network gets its actions from outside: from Python, or from a person. */
export function buildNetwork(data, size, course) {
  if (data === null) return null;
  const Kind = data.recurrent ? Recurrent : KINDS[data.kind];
  return new Kind(data, size, course);
}
