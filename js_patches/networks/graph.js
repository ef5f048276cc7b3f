// Evaluates NEAT's networks. They are interpreted, never compiled: a policy cannot become code,
// and a genome that lives for a few hundred frames pays nothing for warming up.
import { IDLE, JUMP, DUCK } from "../boot/constants.js";
import { ACTIVATIONS, AGGREGATIONS } from "./activations.js";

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
  drive(values) {
    let sum = 0;
    if (this.aggregation !== null) sum = this.aggregate(values);
    else for (let edge = this.edges; edge !== null; edge = edge.next) sum += values[edge.source] * edge.weight;
    return this.bias + this.response * sum;
  }

  value(values) {
    const z = this.drive(values);
    if (this.activation !== null) return +this.activation(z);
    return z > 1 ? 1 : z < -1 ? -1 : z;
  }

  aggregate(values) {
    const terms = [];
    for (let edge = this.edges; edge !== null; edge = edge.next) terms.push(values[edge.source] * edge.weight);
    return this.aggregation(terms);
  }
}

const SILENT = { activation: "clamped", aggregation: "sum", bias: 0, response: 0, edges: [] };

/** The observation, then each node's value. Inputs have the keys -1, -2, ...; jump and duck have 0 and 1. */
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
    this.values = new Float64Array(this.end + 1);
  }

  of(key) {
    return key < 0 ? -key - 1 : (this.known.get(key) ?? this.end);
  }

  link(nodes) {
    return nodes.reduceRight((rest, node) => new Node(node, this, rest), null);
  }

  see(observation) {
    const { values, jump } = this;
    for (let index = 0; index < jump; index++) values[index] = observation[index];
    return values;
  }

  activity() {
    const { values } = this;
    const nodes = Array.from(values.subarray(this.jump, this.end));
    return { inputs: Array.from(values.subarray(0, this.jump)), outputs: nodes.slice(0, 2), hidden: [nodes.slice(2)] };
  }
}

export class FeedForward {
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
    // How far each output was above its threshold in the latest decision.
    this.jumpLead = this.duckLead = NaN;
  }

  act(observation) {
    const values = this.slots.see(observation);
    for (let node = this.hidden; node !== null; node = node.next) values[node.slot] = node.value(values);
    if ((this.duckLead = this.lead(this.duck, values)) > 0) return DUCK;
    return (this.jumpLead = this.lead(this.jump, values)) > 0 ? JUMP : IDLE;
  }

  lead(output, values) {
    return this.bySign ? output.drive(values) : output.value(values) - this.threshold;
  }

  activity() {
    const { values } = this.slots;
    for (const node of [this.jump, this.duck]) values[node.slot] = node.value(values);
    return this.slots.activity();
  }
}

/** Every node reads the values of the decision before. */
export class Recurrent {
  constructor({ nodes, threshold }, inputs) {
    this.slots = new Slots(nodes, inputs);
    this.nodes = this.slots.link(nodes);
    this.threshold = threshold;
    this.memory = new Float64Array(this.slots.end + 1 - inputs);
  }

  act(observation) {
    const values = this.slots.see(observation);
    const { memory, threshold } = this;
    const { jump } = this.slots;
    for (let index = 0; index < memory.length; index++) values[jump + index] = memory[index];
    for (let node = this.nodes; node !== null; node = node.next) memory[node.slot - jump] = node.value(values);
    return memory[1] > threshold ? DUCK : memory[0] > threshold ? JUMP : IDLE;
  }

  activity() {
    this.slots.values.set(this.memory, this.slots.jump);
    return this.slots.activity();
  }
}
