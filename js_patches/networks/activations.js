// The functions that a network's nodes may name. Those of graphs follow neat-python's definitions.
export const clamp = (value, limit) => (value > limit ? limit : value < -limit ? -limit : value);
const total = (values) => values.reduce((sum, value) => sum + value, 0);
export const logistic = (z) => 1 / (1 + Math.exp(-z));

function median(values) {
  const sorted = [...values].sort((a, b) => a - b);
  const middle = sorted.length >> 1;
  return sorted.length % 2 ? sorted[middle] : (sorted[middle - 1] + sorted[middle]) / 2;
}

const orZero = (combine) => (values) => (values.length > 0 ? combine(values) : 0);

export const ACTIVATIONS = {
  abs: Math.abs,
  clamped: (z) => clamp(z, 1),
  cube: (z) => z ** 3,
  elu: (z) => (z > 0 ? z : Math.exp(z) - 1),
  exp: (z) => Math.exp(clamp(z, 60)),
  gauss: (z) => Math.exp(-5 * clamp(z, 3.4) ** 2),
  hat: (z) => Math.max(0, 1 - Math.abs(z)),
  identity: (z) => z,
  inv: (z) => (z === 0 ? 0 : 1 / z),
  lelu: (z) => (z > 0 ? z : 0.005 * z),
  log: (z) => Math.log(Math.max(1e-7, z)),
  relu: (z) => (z > 0 ? z : 0),
  selu: (z) => 1.0507009873554805 * (z > 0 ? z : 1.6732632423543772 * (Math.exp(z) - 1)),
  sigmoid: (z) => logistic(clamp(5 * z, 60)),
  sin: (z) => Math.sin(clamp(5 * z, 60)),
  softplus: (z) => 0.2 * Math.log(1 + Math.exp(clamp(5 * z, 60))),
  square: (z) => z * z,
  tanh: (z) => Math.tanh(clamp(2.5 * z, 60)),
};

export const AGGREGATIONS = {
  sum: total,
  product: (values) => values.reduce((product, value) => product * value, 1),
  max: orZero((values) => Math.max(...values)),
  min: orZero((values) => Math.min(...values)),
  maxabs: orZero((values) => values.reduce((most, value) => (Math.abs(value) > Math.abs(most) ? value : most))),
  median: orZero(median),
  mean: orZero((values) => total(values) / values.length),
};
