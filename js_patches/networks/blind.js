// Players whose actions do not depend on what they see.
import { IDLE } from "../boot/constants.js";

const MODULUS = 2 ** 31 - 1;

class Blind {
  constructor(size) {
    this.seen = new Float64Array(size);
  }

  act(observation) {
    this.seen.set(observation);
    return this.next();
  }

  activity() {
    return { inputs: Array.from(this.seen), outputs: [], hidden: [] };
  }
}

/** Holds a random action for a random while. The Lehmer generator is one that Python repeats exactly. */
export class RandomActions extends Blind {
  constructor(data, size, course) {
    super(size);
    this.change = data.change;
    this.memory = Float64Array.of((course % (MODULUS - 1)) + 1, IDLE);
  }

  draw() {
    this.memory[0] = (this.memory[0] * 48271) % MODULUS;
    return this.memory[0] / MODULUS;
  }

  next() {
    if (this.draw() < this.change) this.memory[1] = Math.floor(this.draw() * 3);
    return this.memory[1] | 0;
  }
}

/** Repeats what a user's agent did on this course in Python: a list of [decision, action], one for each change. */
export class RecordedActions extends Blind {
  constructor({ changes }, size) {
    super(size);
    this.changes = changes;
    // Decisions made, and changes reached.
    this.memory = new Float64Array(2);
  }

  next() {
    const { changes, memory } = this;
    if (changes[memory[1]]?.[0] === memory[0]) memory[1]++;
    memory[0]++;
    return memory[1] === 0 ? IDLE : changes[memory[1] - 1][1];
  }
}
