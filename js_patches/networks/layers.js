// Evaluates the networks that numpy trains: dense stacks and LSTMs.
import { IDLE, JUMP, DUCK } from "../boot/constants.js";
import { clamp, logistic } from "./activations.js";

/** Weights are unpacked once, however many dinos share them. */
const unpacked = new WeakMap();

class Layer {
  constructor(data) {
    if (!unpacked.has(data)) {
      unpacked.set(data, [Float64Array.from(data.weights.flat()), Float64Array.from(data.biases)]);
    }
    [this.weights, this.biases] = unpacked.get(data);
    this.width = data.weights.length;
    this.values = new Float64Array(data.biases.length);
    this.active = new Int32Array(this.width);
  }

  /** values = source @ weights + biases, skipping the zeros that ReLU leaves. */
  multiply(source) {
    const { weights, biases, values, active, width } = this;
    const size = values.length;
    let count = 0;
    for (let row = 0; row < width; row++) {
      active[count] = row;
      count += +(source[row] !== 0);
    }
    let column = 0;
    // Four sums at a time stay in registers and do not wait for each other.
    for (; column + 4 <= size; column += 4) {
      let a = 0,
        b = 0,
        c = 0,
        d = 0;
      for (let index = 0; index < count; index++) {
        const row = active[index];
        const value = source[row];
        const at = row * size + column;
        a += value * weights[at];
        b += value * weights[at + 1];
        c += value * weights[at + 2];
        d += value * weights[at + 3];
      }
      values[column] = a + biases[column];
      values[column + 1] = b + biases[column + 1];
      values[column + 2] = c + biases[column + 2];
      values[column + 3] = d + biases[column + 3];
    }
    for (; column < size; column++) {
      let sum = 0;
      for (let row = 0; row < width; row++) sum += source[row] * weights[row * size + column];
      values[column] = sum + biases[column];
    }
    return values;
  }
}

const tanh = (z) => 2 * logistic(2 * z) - 1;

const ACTIVATE = {
  relu(values) {
    for (let index = 0; index < values.length; index++) values[index] = (values[index] + Math.abs(values[index])) / 2;
  },
  logistic(values) {
    for (let index = 0; index < values.length; index++) values[index] = logistic(values[index]);
  },
  tanh(values) {
    for (let index = 0; index < values.length; index++) values[index] = tanh(values[index]);
  },
};

/** Two outputs before their logistic: above zero is above one half. Duck wins. */
function pressedKey(outputs) {
  return outputs[1] > 0 ? DUCK : outputs[0] > 0 ? JUMP : IDLE;
}

function bestAction(outputs) {
  let best = 0;
  for (let action = 1; action < outputs.length; action++) if (outputs[action] > outputs[best]) best = action;
  return best;
}

/** Note an observation in a network's `seen`, and put it, scaled, at the start of its memory. */
function see({ seen, memory, scaling }, observation) {
  const clip = scaling?.clip ?? Infinity;
  for (let index = 0; index < seen.length; index++) {
    const raw = (seen[index] = observation[index]);
    const value = scaling ? clamp((raw - scaling.mean[index]) / scaling.deviation[index], clip) : raw;
    memory[index] = scaling?.squash ? logistic(value) : value;
  }
}

export class Dense {
  constructor(data, size) {
    this.size = size;
    this.seen = new Float64Array(size);
    this.scaling = data.scaling;
    this.history = data.history;
    this.layers = data.layers.map((layer) => new Layer(layer));
    this.activate = ACTIVATE[data.activation];
    this.choose = data.head === "values" ? bestAction : pressedKey;
    // The present state, then each earlier state with the action taken in it, newest first.
    this.memory = new Float64Array(this.layers[0].width);
    this.outputs = this.layers.at(-1).values;
  }

  get jumpLead() {
    return this.outputs[0];
  }

  get duckLead() {
    return this.outputs[1];
  }

  act(observation) {
    const { layers, memory } = this;
    see(this, observation);
    let values = layers[0].multiply(memory);
    for (let index = 1; index < layers.length; index++) {
      this.activate(values);
      values = layers[index].multiply(values);
    }
    const action = this.choose(values);
    if (this.history > 0) this.remember(action);
    return action;
  }

  remember(action) {
    const { memory, size } = this;
    const stride = (memory.length - size) / this.history;
    memory.copyWithin(size + stride, size);
    memory.copyWithin(size, 0, size);
    memory.fill(0, 2 * size, size + stride);
    memory[2 * size + action] = 1;
  }

  activity() {
    const hidden = this.layers.map((layer) => Array.from(layer.values));
    const outputs = hidden.pop();
    return {
      inputs: Array.from(this.seen),
      outputs: this.choose === pressedKey ? outputs.map(logistic) : outputs,
      hidden,
    };
  }
}

export class Lstm {
  constructor(data, size) {
    this.size = size;
    this.seen = new Float64Array(size);
    this.scaling = data.scaling;
    this.gates = new Layer(data.gates);
    this.head = new Layer(data.head);
    this.cells = this.head.width;
    // The scaled observation, then each cell's output, then each cell's state.
    this.memory = new Float64Array(size + 2 * this.cells);
    this.cellOutputs = this.memory.subarray(size, size + this.cells);
  }

  act(observation) {
    const { memory, size, cells } = this;
    see(this, observation);
    const gates = this.gates.multiply(memory);
    for (let cell = 0; cell < cells; cell++) {
      const kept = logistic(gates[cells + cell]) * memory[size + cells + cell];
      const state = kept + logistic(gates[cell]) * tanh(gates[3 * cells + cell]);
      memory[size + cells + cell] = state;
      memory[size + cell] = logistic(gates[2 * cells + cell]) * tanh(state);
    }
    return pressedKey(this.head.multiply(this.cellOutputs));
  }

  activity() {
    return {
      inputs: Array.from(this.seen),
      outputs: Array.from(this.head.values, logistic),
      hidden: [Array.from(this.cellOutputs)],
    };
  }
}
