// The page's stage, and the small things that every page of ours shows.
import { nextAnimationFrame } from "../../js_patches/boot/clock.js";
import { HEIGHT } from "../../js_patches/boot/constants.js";
import { drawStage } from "../../js_patches/drawing/stage.js";

const SCALE = 2;
// After a stall, playback goes on from where it was; it does not rush to catch up.
const LONGEST_TICK_MS = 100;

export const element = (id) => document.getElementById(id);

// The game underneath listens on the document, and must not hear a person's keys or clicks.
for (const type of ["keydown", "keyup", "pointerdown", "pointerup"]) {
  document.documentElement.addEventListener(type, (event) => event.stopPropagation());
}

/** Returns the context, in the game's pixels, for whatever goes on top. */
export function paintStage(playback, boxes, subject = playback.leader) {
  const canvas = element("stage");
  const width = playback.course.width * SCALE;
  if (canvas.width !== width || canvas.height !== HEIGHT * SCALE)
    Object.assign(canvas, { width, height: HEIGHT * SCALE });
  const context = canvas.getContext("2d", { alpha: false });
  context.setTransform(SCALE, 0, 0, SCALE, 0, 0);
  canvas.style.background = drawStage(context, playback, boxes, subject);
  return context;
}

export function format(value) {
  if (Array.isArray(value)) return value.map(format).join(" · ");
  if (typeof value !== "number") return String(value ?? "–");
  const size = Math.abs(value);
  if (size >= 1e6) return value.toLocaleString("en", { notation: "compact", maximumFractionDigits: 1 });
  return value.toLocaleString("en", size >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 });
}

/** An element with its properties. Children that are strings go in as text. */
export function make(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

/** Leaves unchanged text alone, so that it can be selected and is not read aloud again. */
export function setText(id, text) {
  if (element(id).textContent !== text) element(id).textContent = text;
}

/** Show named figures. Everything goes in as text. */
export function showFigures(id, figures) {
  const spans = Object.entries(figures).map(([name, value]) => make("span", {}, name, make("b", {}, format(value))));
  element(id).replaceChildren(...spans);
}

export function everyFrame(tick) {
  let before = 0;
  const frame = (now) => {
    nextAnimationFrame(frame);
    tick(Math.min(now - before, LONGEST_TICK_MS), now);
    before = now;
  };
  nextAnimationFrame(frame);
}
