// Draws a runner's inputs on the stage, as lines to the edges that they measure.
import { PALETTE } from "../../js_patches/boot/constants.js";
import { firstAhead, visible } from "../../js_patches/player/observe.js";

const GROUND = 140;
const TICK = 2;
const LABEL_ROOM = 36;
// The heights at which the distances to the next and the second obstacle are drawn.
const LEVELS = { next: 44, second: 32 };
const COLOURS = { dino: PALETTE[3], next: PALETTE[2], second: PALETTE[4], speed: PALETTE[11] };

/** An input has the colour of the thing that it measures, on the stage and in the panel. */
export const colourOfInput = (name) => COLOURS[name.split(" ")[0]] ?? COLOURS.next;

function line(context, x0, y0, x1, y1, opacity = 1) {
  context.globalAlpha = opacity;
  context.beginPath();
  context.moveTo(x0, y0);
  context.lineTo(x1, y1);
  context.stroke();
  context.globalAlpha = 1;
}

function label(context, text, x, y, textAlign = "left") {
  const { width } = context.measureText(text ?? "");
  const left = textAlign === "left" ? x : x - width;
  const room = context.canvas.width / context.getTransform().a;
  // Half a word at the picture's edge would be worse than none.
  if (text && left >= 0 && left + width <= room) context.fillText(text, left, y);
}

/** From the ground up to a top and a bottom. */
function drawHeights(context, x, top, bottom, names) {
  line(context, x, GROUND, x, top);
  for (const [y, name] of [
    [top, names.top],
    [bottom, names.bottom],
  ]) {
    line(context, x - TICK, y, x + TICK, y);
    label(context, name, x + 4, y === GROUND ? y + 6 : y + 2);
  }
}

/** From the dino's left edge to an obstacle's two sides, and up its far side. */
function drawObstacle(context, dinoX, { xPos, yPos, width, typeConfig }, level, names) {
  const right = xPos + width;
  line(context, Math.min(dinoX, xPos), level, right, level);
  line(context, dinoX, level - TICK, dinoX, level + TICK);
  for (const x of [xPos, right]) line(context, x, level - TICK, x, yPos, 0.45);
  label(context, names.left, xPos - 2, level - 2, "right");
  label(context, names.right, right + 2, level - 2);
  drawHeights(context, right + 3, yPos, yPos + typeConfig.height, names);
}

export function drawInputLines(context, { dino: { trex }, flock: { course, observer } }) {
  const { dinoX, width, horizon } = course;
  const colour = (thing) => (context.strokeStyle = context.fillStyle = COLOURS[thing]);
  Object.assign(context, { font: "7px system-ui, sans-serif", textAlign: "left", lineWidth: 0.75 });
  const ahead = firstAhead(horizon.obstacles, dinoX);
  (observer.nearest || observer.motion ? ["next"] : ["next", "second"]).forEach((thing, place) => {
    const obstacle = visible(horizon.obstacles, ahead + place, width);
    const names = observer.nearest
      ? { left: "distance", right: "width", top: "height" }
      : { left: `${thing} left`, right: "right", top: "top", bottom: observer.motion ? "" : "bottom" };
    colour(thing);
    if (obstacle !== null) drawObstacle(context, dinoX, obstacle, LEVELS[thing], names);
  });
  if (observer.nearest) return;
  const { config, ducking, groundYPos, yPos } = trex;
  const bottom = GROUND - (groundYPos - yPos);
  const [across, tall] = ducking ? [config.widthDuck, config.heightDuck] : [config.width, config.height];
  colour("dino");
  const crowded = horizon.obstacles[ahead]?.xPos < dinoX + across + LABEL_ROOM;
  const [top, names] = observer.motion
    ? [bottom, { bottom: "dino bottom" }]
    : [bottom - tall, { top: "dino top", bottom: "bottom" }];
  drawHeights(context, dinoX + across + 2, top, bottom, crowded ? {} : names);
}
