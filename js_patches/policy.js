// Builds the evaluator for a saved network. Each has `act()`, which reads the shared observation
// and returns an action, `activity()`, and as `memory` whatever it carries between decisions.
const { FeedForward, Recurrent, Dense, Lstm, inputs, IDLE } = dinolab;

const MODULUS = 2 ** 31 - 1;

/** Holds a random action for a random while. The Lehmer generator is one that Python repeats exactly. */
class RandomActions {
  constructor(data, size, course) {
    this.size = size;
    this.change = data.change;
    this.memory = Float64Array.of((course % (MODULUS - 1)) + 1, IDLE);
  }

  next() {
    this.memory[0] = (this.memory[0] * 48271) % MODULUS;
    return this.memory[0] / MODULUS;
  }

  act() {
    if (this.next() < this.change) this.memory[1] = Math.floor(this.next() * 3);
    return this.memory[1] | 0;
  }

  activity() {
    return { inputs: Array.from(inputs.subarray(0, this.size)), outputs: [], hidden: [] };
  }
}

const KINDS = { graph: FeedForward, dense: Dense, lstm: Lstm, random: RandomActions };

/** A dino without a network gets its actions from outside: from Python, or from a person. */
dinolab.buildNetwork = (data, size, course) => {
  if (data === null) return null;
  const Kind = data.recurrent ? Recurrent : KINDS[data.kind];
  return new Kind(data, size, course);
};
