// Small charts on canvases.
import { element, format } from "./page.js";

const VARIABLES = {
  ink: "--ink",
  faint: "--faint",
  line: "--line",
  card: "--card",
  positive: "--accent",
  negative: "--warm",
};

/** The style sheet's colours, light or dark, as of the latest `paint`. */
export const COLOURS = {};

/** Clear a canvas, and hand it to `draw` in CSS pixels. */
export function paint(id, draw) {
  const canvas = element(id);
  const { clientWidth: width, clientHeight: height } = canvas;
  const style = getComputedStyle(canvas);
  for (const [name, variable] of Object.entries(VARIABLES)) COLOURS[name] = style.getPropertyValue(variable);
  const ratio = window.dinolab.pixelRatio;
  const size = { width: Math.round(width * ratio), height: Math.round(height * ratio) };
  if (canvas.width !== size.width || canvas.height !== size.height) Object.assign(canvas, size);
  const context = canvas.getContext("2d");
  context.setTransform(ratio, 0, 0, ratio, 0, 0);
  context.clearRect(0, 0, width, height);
  context.font = `${width < 230 ? 10 : 12}px system-ui, sans-serif`;
  context.textBaseline = "middle";
  context.globalAlpha = 1;
  draw(context, width, height);
}

export function write(context, text, x, y, align = "left", colour = COLOURS.faint) {
  context.textAlign = align;
  context.fillStyle = colour;
  context.fillText(text, x, y);
}

/** Points of [step, best, mean]. */
export function drawCurve(context, width, height, points) {
  if (points.length === 0) return;
  const top = Math.max(...points.map(([, best, mean]) => Math.max(best, mean)), 1);
  const last = points.at(-1)[0];
  const x = (step) => 54 + ((width - 60) * (step - 1)) / Math.max(1, last - 1);
  const y = (score) => 6 + (height - 22) * (1 - score / top);
  for (const score of [0, top / 2, top]) {
    context.fillStyle = COLOURS.line;
    context.fillRect(54, y(score), width, 1);
    write(context, format(Math.round(score)), 48, y(score), "right");
  }
  write(context, "1", 54, height - 5);
  write(context, String(last), width, height - 5, "right");
  [
    ["best", COLOURS.positive],
    ["mean", COLOURS.negative],
  ].forEach(([name, colour], series) => {
    write(context, name, width / 2 + 44 * series - 10, height - 5, "left", colour);
    context.strokeStyle = colour;
    context.lineWidth = 2;
    context.lineJoin = "round";
    context.beginPath();
    for (const point of points) context.lineTo(x(point[0]), y(point[series + 1]));
    context.stroke();
    context.beginPath();
    context.arc(x(last), y(points.at(-1)[series + 1]), 3, 0, 2 * Math.PI);
    context.fill();
  });
}
