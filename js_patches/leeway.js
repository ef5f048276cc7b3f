// Bounds how fast a network's outputs can change as things move on the screen.
// From that and an output's distance from its threshold follows the leeway of a decision:
// the number of pixels that anything may move before the network could decide otherwise.
const { MOTIONS, leads } = dinolab;

// The steepest slope of each activation that never falls. A network that uses another has no bound.
const STEEPNESS = { clamped: 1, identity: 1, relu: 1, sigmoid: 1.25, tanh: 2.5, logistic: 0.25 };
// Far more than rounding can add to a value, for each unit of the weights that lead to it.
const ROUNDING = 1e-5;
const NO_RATES = MOTIONS.map(() => 0);

/** How a value can change: by `least` to `most` for each pixel of each motion, and by `play` besides. */
class Sway {
  constructor(bias) {
    this.least = NO_RATES.slice();
    this.most = NO_RATES.slice();
    this.play = ROUNDING * (1 + Math.abs(bias));
  }

  static ofInput({ motion, rate = 0, play = 0 }) {
    const sway = new Sway(0);
    sway.least = sway.most = MOTIONS.map((each) => (each === motion ? rate : 0));
    sway.play += play;
    return sway;
  }

  add({ least, most, play }, weight) {
    for (let motion = 0; motion < MOTIONS.length; motion++) {
      this.least[motion] += Math.min(weight * least[motion], weight * most[motion]);
      this.most[motion] += Math.max(weight * least[motion], weight * most[motion]);
    }
    this.play += Math.abs(weight) * play;
    return this;
  }

  activated(activation) {
    const steepness = STEEPNESS[activation] ?? Infinity;
    const sway = new Sway(0);
    for (let motion = 0; motion < MOTIONS.length; motion++) {
      sway.least[motion] = steepness * Math.min(this.least[motion], 0);
      sway.most[motion] = steepness * Math.max(this.most[motion], 0);
    }
    sway.play += steepness * this.play;
    return sway;
  }
}

function graphOutputs({ nodes }, inputs) {
  const sways = new Map();
  const swayOf = (key) => (key < 0 ? inputs[-1 - key] : sways.get(key));
  for (const { key, bias, response, edges, activation, aggregation } of nodes) {
    if (aggregation !== "sum") return null;
    const drive = edges.reduce((sum, [source, weight]) => sum.add(swayOf(source), weight * response), new Sway(bias));
    sways.set(key, drive.activated(activation));
  }
  return [0, 1].map((key) => sways.get(key) ?? new Sway(0));
}

function denseOutputs({ layers, activation }, inputs) {
  return layers.reduce(
    (below, { weights, biases }, depth) =>
      biases.map((bias, unit) =>
        below
          .reduce((sum, source, row) => sum.add(source, weights[row][unit]), new Sway(bias))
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
  constructor({ least, most, play }) {
    const fall = Math.abs(least[0] + least[1]);
    const rise = Math.abs(most[0] + most[1]);
    const dino = Math.max(-least[2], most[2]);
    this.play = play;
    this.pixelsAUnit = [1 / fall, 1 / rise, 1 / (fall + dino), 1 / (rise + dino)];
  }

  pixels(lead, airborne) {
    return (Math.abs(lead) - this.play) * this.pixelsAUnit[(lead > 0 ? 0 : 1) + (airborne ? 2 : 0)];
  }
}

class Leeway {
  constructor(sways) {
    [this.jump, this.duck] = sways.map((sway) => new Margin(sway));
  }

  /** Of the decision just made; negative or NaN if it has none. It lets the dino move only if that is `airborne`. */
  pixels(airborne) {
    const duck = this.duck.pixels(leads[1], airborne);
    return leads[1] > 0 ? duck : Math.min(duck, this.jump.pixels(leads[0], airborne));
  }
}

const inputSways = new Map();

/** Null for a network that has memory, or no bound. `changes` says how each of its inputs can change. */
dinolab.leewayOf = (data, changes) => {
  if (!inputSways.has(changes)) inputSways.set(changes, changes.map(Sway.ofInput));
  const sways = outputs(data, inputSways.get(changes));
  return sways?.every(({ play }) => play < Infinity) ? new Leeway(sways) : null;
};
