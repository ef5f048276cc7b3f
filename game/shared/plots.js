// Small charts on canvases.
import { PALETTE } from "../../js_patches/boot/constants.js";
import { element, format } from "./page.js";

const VARIABLES = { ink: "--ink", faint: "--faint", line: "--line", card: "--card", positive: "--accent", negative: "--warm" };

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

export function write(context, text, x, y, align = "left", colour = COLOURS.faint, room = undefined) {
  context.textAlign = align;
  context.fillStyle = colour;
  context.fillText(text, x, y, room);
}

/** Rows of { name, value, share, colour, strong }. A null row is a gap. */
export function drawBars(context, width, height, rows, signed = false) {
  const pitch = Math.min(24, height / rows.length);
  const left = width * 0.4;
  const span = width * 0.4;
  if (pitch < 13) context.font = `${Math.max(7, pitch - 1)}px system-ui, sans-serif`;
  rows.forEach((row, index) => {
    if (row === null) return;
    const y = (index + 0.5) * pitch;
    const colour = row.strong ? COLOURS.ink : COLOURS.faint;
    write(context, row.name, 0, y, "left", colour, left - 6);
    write(context, row.value, width, y, "right", colour, row.share === undefined ? width - left : width * 0.18);
    if (row.share === undefined) return;
    const zero = signed ? span / 4 : 0;
    const length = Math.max(-zero, Math.min(1, row.share) * (span - zero));
    context.fillStyle = COLOURS.line;
    context.fillRect(left, y - pitch / 5, span, (2 * pitch) / 5);
    context.fillStyle = row.colour ?? (row.share < 0 ? COLOURS.negative : COLOURS.positive);
    context.fillRect(left + zero, y - pitch / 5, length, (2 * pitch) / 5);
  });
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

/** One bar split among names, with the largest listed under it. */
export function drawShares(context, width, height, amounts) {
  const parts = Object.entries(amounts);
  const total = parts.reduce((sum, [, amount]) => sum + amount, 0) || 1;
  const columns = width < 230 ? 2 : 3;
  let x = 0;
  parts.forEach(([name, amount], index) => {
    context.fillStyle = PALETTE[index % PALETTE.length];
    context.fillRect(x, 0, Math.max(0, (width * amount) / total - 1), 20);
    x += (width * amount) / total;
    const [left, y] = [((index % columns) * width) / columns, 36 + 18 * Math.floor(index / columns)];
    if (y > height - 6) return;
    context.fillRect(left, y - 4, 8, 8);
    write(context, `${name}: ${Math.round((100 * amount) / total)}%`, left + 13, y);
  });
}
