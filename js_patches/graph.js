// Evaluates NEAT's networks. They are interpreted, never compiled: a policy cannot become code,
// and a genome that lives for a few hundred frames pays nothing for warming up.
const { ACTIVATIONS, AGGREGATIONS, IDLE, JUMP, DUCK } = dinolab;

const MOST_NODES = 4096;

/** The observation, then the nodes of whichever network is being evaluated. */
const values = new Float64Array(MOST_NODES + 32);

class Edge {
  constructor(source, weight, next) {
    this.source = source;
    this.weight = weight;
    this.next = next;
  }
}

class Node {
  constructor(node, slotOf, next) {
    this.slot = slotOf(node.key);
    this.bias = node.bias;
    this.response = node.response;
    this.activation = node.activation === "clamped" ? null : ACTIVATIONS[node.activation];
    this.aggregation = node.aggregation === "sum" ? null : AGGREGATIONS[node.aggregation];
    this.edges = node.edges.reduceRight((rest, [key, weight]) => new Edge(slotOf(key), weight, rest), null);
    this.next = next;
  }

  value() {
    let sum = 0;
    if (this.aggregation !== null) sum = this.aggregate();
    else for (let edge = this.edges; edge !== null; edge = edge.next) sum += values[edge.source] * edge.weight;
    const z = this.bias + this.response * sum;
    if (this.activation !== null) return +this.activation(z);
    return z > 1 ? 1 : z < -1 ? -1 : z;
  }

  aggregate() {
    const terms = [];
    for (let edge = this.edges; edge !== null; edge = edge.next) terms.push(values[edge.source] * edge.weight);
    return this.aggregation(terms);
  }
}

class Graph {
  constructor(data, inputs) {
    // Inputs have the keys -1, -2, ...; the jump and duck outputs have 0 and 1.
    const slots = new Map([[0, inputs], [1, inputs + 1]]);
    for (const { key } of data.nodes) if (!slots.has(key)) slots.set(key, inputs + slots.size);
    // A node that is never evaluated stays at zero, in the slot after all the others.
    this.idleSlot = inputs + slots.size;
    this.slotOf = (key) => (key < 0 ? -key - 1 : (slots.get(key) ?? this.idleSlot));
    this.nodes = data.nodes.reduceRight((rest, node) => new Node(node, this.slotOf, rest), null);
    this.jumpSlot = inputs;
    this.threshold = data.threshold;
    this.memory = data.recurrent ? new Float64Array(slots.size) : null;
  }

  act() {
    const { jumpSlot, threshold } = this;
    values[jumpSlot] = values[jumpSlot + 1] = values[this.idleSlot] = 0;
    if (this.memory !== null) this.stepRecurrent();
    else for (let node = this.nodes; node !== null; node = node.next) values[node.slot] = node.value();
    return values[jumpSlot + 1] > threshold ? DUCK : values[jumpSlot] > threshold ? JUMP : IDLE;
  }

  /** Every node reads the values of the decision before. */
  stepRecurrent() {
    const { memory, jumpSlot } = this;
    for (let index = 0; index < memory.length; index++) values[jumpSlot + index] = memory[index];
    for (let node = this.nodes; node !== null; node = node.next) memory[node.slot - jumpSlot] = node.value();
    for (let index = 0; index < memory.length; index++) values[jumpSlot + index] = memory[index];
  }

  /** The values of the decision just made: inputs, outputs, then hidden nodes. */
  activity() {
    const inputs = Array.from(values.subarray(0, this.jumpSlot));
    const nodes = Array.from(values.subarray(this.jumpSlot, this.idleSlot));
    return { inputs, outputs: nodes.slice(0, 2), hidden: [nodes.slice(2)] };
  }
}

Object.assign(dinolab, { Graph, inputs: values });
