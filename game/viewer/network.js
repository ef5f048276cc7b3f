// Draws a network lit by its activity. Python lays it out; see runs/diagram.py.
import { COLOURS, write } from "../shared/plots.js";

export const [INPUTS, OUTPUTS] = [0, 1];

/** An edge's colour is its sign, its width its size, and its brightness the signal that it carries. */
export function drawNetwork(context, width, height, { nodes, edges }, activity) {
  const layers = [activity.inputs, activity.outputs, ...activity.hidden];
  const values = nodes.map(({ layer, index }) => layers[layer]?.[index] ?? 0);
  const sources = nodes.filter(({ layer }) => layer === INPUTS);
  context.font = `${Math.min(12, width / 20, height / sources.length - 1)}px system-ui, sans-serif`;
  const margin = 14 + Math.max(...sources.map(({ name }) => context.measureText(name).width));
  const places = nodes.map(({ x, y }) => [margin + x * (width - margin - 52), 4 + y * (height - 8)]);
  const largest = Math.max(...edges.map(([, , weight]) => Math.abs(weight)), 1e-9);
  const thickest = edges.length > 40 ? 2.5 : 6;
  for (const [from, to, weight] of edges) {
    const [[x0, y0], [x1, y1]] = [places[from], places[to]];
    context.strokeStyle = weight < 0 ? COLOURS.negative : COLOURS.positive;
    context.lineWidth = 0.5 + (thickest * Math.abs(weight)) / largest;
    context.globalAlpha = 0.15 + 0.7 * Math.min(1, Math.abs(values[from]));
    const bend = Math.max(40, (x1 - x0) / 2);
    const lift = from === to ? 30 : 0;
    context.beginPath();
    context.moveTo(x0, y0);
    context.bezierCurveTo(x0 + bend, y0 - lift, x1 - bend, y1 - lift, x1, y1);
    context.stroke();
  }
  const radius = Math.min(7, height / 36);
  nodes.forEach(({ layer, name }, index) => {
    const [x, y] = places[index];
    context.beginPath();
    context.arc(x, y, layer === OUTPUTS ? 1.4 * radius : radius, 0, 2 * Math.PI);
    Object.assign(context, { globalAlpha: 1, fillStyle: COLOURS.card, strokeStyle: COLOURS.faint, lineWidth: 1.5 });
    context.stroke();
    context.fill();
    context.globalAlpha = Math.min(1, Math.abs(values[index]) || 0);
    context.fillStyle = values[index] < 0 ? COLOURS.negative : COLOURS.positive;
    context.fill();
    context.globalAlpha = 1;
    if (layer === INPUTS) write(context, name, x - 12, y, "right");
    if (layer === OUTPUTS) write(context, name, x + 15, y, "left", COLOURS.ink);
  });
}
