// Builds the evaluator for a saved network. Each has `act(observation)`, which returns an action; `activity()`, the
// values behind its latest decision; and as `memory` whatever it carries between decisions.
import { RandomActions, RecordedActions } from "./blind.js";
import { FeedForward, NamedFeedForward, NamedRecurrent, Recurrent } from "./graph.js";
import { Dense, Lstm } from "./layers.js";

const KINDS = { dense: Dense, lstm: Lstm, random: RandomActions, recorded: RecordedActions };

function graphKind({ recurrent, outputs }) {
  if (outputs) return recurrent ? NamedRecurrent : NamedFeedForward;
  return recurrent ? Recurrent : FeedForward;
}

/** A dino without a network gets its actions from outside: from Python, or from a person. */
export function buildNetwork(data, size, course) {
  if (data === null) return null;
  const Kind = data.kind === "graph" ? graphKind(data) : KINDS[data.kind];
  return new Kind(data, size, course);
}
