// Evaluates NEAT's networks. They are interpreted, never compiled: a policy cannot become code,
// and a genome that lives for a few hundred frames pays nothing for warming up.
const { ACTIVATIONS, AGGREGATIONS, IDLE, JUMP, DUCK } = dinolab;

const MOST_NODES = 4096;

/** The observation, then the nodes of whichever network is being evaluated. */
const values = new Float64Array(MOST_NODES + 32);
/** How far the jump and duck outputs were above their threshold, in the latest decision of a network without memory. */
const leads = new Float64Array(2);

class Edge {
  constructor(source, weight, next) {
    // Left as a double, as JSON's mixed pairs make it, it would be converted at every use.
    this.source = source | 0;
    this.weight = weight;
    this.next = next;
  }
}

class Node {
  constructor(node, slots, next) {
    this.slot = slots.of(node.key);
    this.bias = node.bias;
    this.response = node.response;
    this.activation = node.activation === "clamped" ? null : ACTIVATIONS[node.activation];
    this.aggregation = node.aggregation === "sum" ? null : AGGREGATIONS[node.aggregation];
    this.edges = node.edges.reduceRight((rest, [key, weight]) => new Edge(slots.of(key), weight, rest), null);
    this.next = next;
  }

  /** What goes into the activation. */
  drive() {
    let sum = 0;
    if (this.aggregation !== null) sum = this.aggregate();
    else for (let edge = this.edges; edge !== null; edge = edge.next) sum += values[edge.source] * edge.weight;
    return this.bias + this.response * sum;
  }

  value() {
    const z = this.drive();
    if (this.activation !== null) return +this.activation(z);
    return z > 1 ? 1 : z < -1 ? -1 : z;
  }

  aggregate() {
    const terms = [];
    for (let edge = this.edges; edge !== null; edge = edge.next) terms.push(values[edge.source] * edge.weight);
    return this.aggregation(terms);
  }
}

const SILENT = { activation: "clamped", aggregation: "sum", bias: 0, response: 0, edges: [] };

/** Where each node's value stands. Inputs have the keys -1, -2, ...; the jump and duck outputs have 0 and 1. */
class Slots {
  constructor(nodes, inputs) {
    this.jump = inputs;
    this.known = new Map([
      [0, inputs],
      [1, inputs + 1],
    ]);
    for (const { key } of nodes) if (!this.known.has(key)) this.known.set(key, inputs + this.known.size);
    // A node that is read but never evaluated stays at zero, in the slot after all the others.
    this.end = inputs + this.known.size;
  }

  of(key) {
    return key < 0 ? -key - 1 : (this.known.get(key) ?? this.end);
  }

  link(nodes) {
    return nodes.reduceRight((rest, node) => new Node(node, this, rest), null);
  }

  activity() {
    const nodes = Array.from(values.subarray(this.jump, this.end));
    return { inputs: Array.from(values.subarray(0, this.jump)), outputs: nodes.slice(0, 2), hidden: [nodes.slice(2)] };
  }
}

class FeedForward {
  constructor({ nodes, threshold }, inputs) {
    const slots = (this.slots = new Slots(nodes, inputs));
    const output = (key) => slots.link([nodes.find((node) => node.key === key) ?? { ...SILENT, key }]);
    const isRead = ({ key }) => key > 1 || nodes.some(({ edges }) => edges.some(([source]) => source === key));
    this.hidden = slots.link(nodes.filter(isRead));
    this.jump = output(0);
    this.duck = output(1);
    this.threshold = threshold;
    // Clamping keeps a number's sign, so a comparison with zero can do without it.
    this.bySign = threshold === 0 && this.jump.activation === null && this.duck.activation === null;
  }

  act() {
    for (let node = this.hidden; node !== null; node = node.next) values[node.slot] = node.value();
    if ((leads[1] = this.lead(this.duck)) > 0) return DUCK;
    return (leads[0] = this.lead(this.jump)) > 0 ? JUMP : IDLE;
  }

  lead(output) {
    return this.bySign ? output.drive() : output.value() - this.threshold;
  }

  activity() {
    for (const node of [this.jump, this.duck]) values[node.slot] = node.value();
    return this.slots.activity();
  }
}

/** Every node reads the values of the decision before. */
class Recurrent {
  constructor({ nodes, threshold }, inputs) {
    this.slots = new Slots(nodes, inputs);
    this.nodes = this.slots.link(nodes);
    this.threshold = threshold;
    this.memory = new Float64Array(this.slots.end + 1 - inputs);
  }

  act() {
    const { memory, threshold } = this;
    const { jump } = this.slots;
    for (let index = 0; index < memory.length; index++) values[jump + index] = memory[index];
    for (let node = this.nodes; node !== null; node = node.next) memory[node.slot - jump] = node.value();
    return memory[1] > threshold ? DUCK : memory[0] > threshold ? JUMP : IDLE;
  }

  activity() {
    values.set(this.memory, this.slots.jump);
    return this.slots.activity();
  }
}

Object.assign(dinolab, { FeedForward, Recurrent, inputs: values, leads });
