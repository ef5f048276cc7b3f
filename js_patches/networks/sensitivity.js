// Bounds how fast a network's outputs can change as things move on the screen.
// From that and an output's distance from its threshold follows the number of
// pixels that anything may move before the network could decide otherwise.

const MOTIONS = ["first obstacle", "second obstacle", "dino"];

// The steepest slope of each activation that never falls. A network that uses another has no bound.
// A graph's tanh is steeper than a dense network's, so its figure holds for both.
const STEEPNESS = { clamped: 1, identity: 1, relu: 1, sigmoid: 1.25, tanh: 2.5, logistic: 0.25 };
// Far more than rounding can add to a value, for each unit of the weights that lead to it.
const ROUNDING = 1e-5;
const NO_RATES = MOTIONS.map(() => 0);

/** How a value can change: by `least` to `most` for each pixel of each motion, and by `slack` besides. */
class Bounds {
  constructor(bias) {
    this.least = NO_RATES.slice();
    this.most = NO_RATES.slice();
    this.slack = ROUNDING * (1 + Math.abs(bias));
  }

  static ofInput({ motion, rate = 0, slack = 0 }) {
    const result = new Bounds(0);
    result.least = result.most = MOTIONS.map((each) => (each === motion ? rate : 0));
    result.slack += slack;
    return result;
  }

  add({ least, most, slack }, weight) {
    for (let motion = 0; motion < MOTIONS.length; motion++) {
      this.least[motion] += Math.min(weight * least[motion], weight * most[motion]);
      this.most[motion] += Math.max(weight * least[motion], weight * most[motion]);
    }
    this.slack += Math.abs(weight) * slack;
    return this;
  }

  /** The bounds of the greater of two values. */
  static ofGreater(one, other) {
    const result = new Bounds(0);
    result.least = one.least.map((rate, motion) => Math.min(rate, other.least[motion]));
    result.most = one.most.map((rate, motion) => Math.max(rate, other.most[motion]));
    result.slack += Math.max(one.slack, other.slack);
    return result;
  }

  minus(other) {
    return new Bounds(0).add(this, 1).add(other, -1);
  }

  activated(activation) {
    const steepness = STEEPNESS[activation] ?? Infinity;
    const result = new Bounds(0);
    for (let motion = 0; motion < MOTIONS.length; motion++) {
      result.least[motion] = steepness * Math.min(this.least[motion], 0);
      result.most[motion] = steepness * Math.max(this.most[motion], 0);
    }
    result.slack += steepness * this.slack;
    return result;
  }
}

/** The bounds of a graph's jumpLead and duckLead. */
function graphOutputs({ nodes, outputs }, inputs) {
  const bounds = new Map();
  const boundsOf = (key) => (key < 0 ? inputs[-1 - key] : bounds.get(key));
  for (const { key, bias, response, edges, activation, aggregation } of nodes) {
    if (aggregation !== "sum") return null;
    const drive = edges.reduce((sum, [source, weight]) => sum.add(boundsOf(source), weight * response), new Bounds(bias));
    bounds.set(key, drive.activated(activation));
  }
  const output = (key) => bounds.get(key) ?? new Bounds(0);
  if (!outputs) return [output(0), output(1)];
  const jump = outputs.length === 1 ? output(0) : output(1).minus(output(0));
  return [jump, outputs.length === 3 ? output(2).minus(Bounds.ofGreater(output(0), output(1))) : new Bounds(0)];
}

function denseOutputs({ layers, activation }, inputs) {
  return layers.reduce(
    (below, { weights, biases }, depth) =>
      biases.map((bias, unit) =>
        below
          .reduce((sum, source, row) => sum.add(source, weights[row][unit]), new Bounds(bias))
          .activated(depth + 1 < layers.length ? activation : "identity"),
      ),
    inputs,
  );
}

function outputs(data, inputs) {
  if (data.kind === "graph" && !data.recurrent) return graphOutputs(data, inputs);
  const plainStack = data.kind === "dense" && data.head === "keys" && !data.history && !data.scaling;
  return plainStack ? denseOutputs(data, inputs) : null;
}

/** One output. Obstacles only come nearer, so only the rates that lead towards its threshold count. */
class Margin {
  constructor({ least, most, slack }) {
    const fall = Math.abs(least[0] + least[1]);
    const rise = Math.abs(most[0] + most[1]);
    const dino = Math.max(-least[2], most[2]);
    this.slack = slack;
    this.pixelsAUnit = [1 / fall, 1 / rise, 1 / (fall + dino), 1 / (rise + dino)];
  }

  pixels(lead, airborne) {
    return (Math.abs(lead) - this.slack) * this.pixelsAUnit[(lead > 0 ? 0 : 1) + (airborne ? 2 : 0)];
  }
}

class Sensitivity {
  constructor(outputs) {
    [this.jump, this.duck] = outputs.map((bounds) => new Margin(bounds));
  }

  /** For which a network's latest decision holds: negative or NaN if none. The dino may move only if `airborne`. */
  pixels({ jumpLead, duckLead }, airborne) {
    const duck = this.duck.pixels(duckLead, airborne);
    return duckLead > 0 ? duck : Math.min(duck, this.jump.pixels(jumpLead, airborne));
  }
}

const inputBounds = new Map();

/** Null for a network that has memory, or no bound. `changes` says how each of its inputs can change. */
export function sensitivityOf(data, changes) {
  if (!inputBounds.has(changes)) inputBounds.set(changes, changes.map(Bounds.ofInput));
  const bounds = outputs(data, inputBounds.get(changes));
  return bounds?.every(({ slack }) => slack < Infinity) ? new Sensitivity(bounds) : null;
}
