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

/** The observation, then each node's value. Inputs have the keys -1, -2, ...; outputs have 0, 1, ... */
class Slots {
  constructor(nodes, inputs, outputs) {
    this.inputs = inputs;
    this.outputs = outputs;
    this.known = new Map();
    for (let key = 0; key < outputs; key++) this.known.set(key, inputs + key);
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
    const { values, inputs } = this;
    for (let index = 0; index < inputs; index++) values[index] = observation[index];
    return values;
  }

  activity() {
    const values = Array.from(this.values.subarray(0, this.end));
    return { inputs: values.splice(0, this.inputs), outputs: values.splice(0, this.outputs), hidden: [values] };
  }
}

export class FeedForward {
  constructor({ nodes, threshold }, inputs) {
    const slots = (this.slots = new Slots(nodes, inputs, 2));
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
  constructor({ nodes, threshold, outputs }, inputs) {
    this.slots = new Slots(nodes, inputs, outputs?.length ?? 2);
    this.nodes = this.slots.link(nodes);
    this.threshold = threshold;
    this.memory = new Float64Array(this.slots.end + 1 - inputs);
  }

  act(observation) {
    const values = this.slots.see(observation);
    const { memory, threshold } = this;
    const { inputs } = this.slots;
    for (let index = 0; index < memory.length; index++) values[inputs + index] = memory[index];
    for (let node = this.nodes; node !== null; node = node.next) memory[node.slot - inputs] = node.value(values);
    return memory[1] > threshold ? DUCK : memory[0] > threshold ? JUMP : IDLE;
  }

  activity() {
    this.slots.values.set(this.memory, this.slots.inputs);
    return this.slots.activity();
  }
}

/** The action of a graph that names its outputs, which start at `at`: jump alone, or idle, jump and perhaps duck. */
function namedAction(network, values, at) {
  const { outputs } = network.slots;
  network.jumpLead = outputs === 1 ? values[at] - network.threshold : values[at + 1] - values[at];
  network.duckLead = outputs === 3 ? values[at + 2] - Math.max(values[at], values[at + 1]) : -Infinity;
  return network.duckLead > 0 ? DUCK : network.jumpLead > 0 ? JUMP : IDLE;
}

export class NamedFeedForward {
  constructor({ nodes, threshold, outputs }, inputs) {
    this.slots = new Slots(nodes, inputs, outputs.length);
    this.nodes = this.slots.link(nodes);
    this.threshold = threshold;
    this.jumpLead = this.duckLead = NaN;
  }

  act(observation) {
    const values = this.slots.see(observation);
    for (let node = this.nodes; node !== null; node = node.next) values[node.slot] = node.value(values);
    return namedAction(this, values, this.slots.inputs);
  }

  activity() {
    return this.slots.activity();
  }
}

export class NamedRecurrent extends Recurrent {
  act(observation) {
    super.act(observation);
    return namedAction(this, this.memory, 0);
  }
}
