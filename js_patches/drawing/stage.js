// Draws a playback: the course, the flock as translucent dinos, the leader solid, the dead left behind.
import { HEIGHT, PALETTE } from "../boot/constants.js";
import { drawCourse, drawDino, drawScore, tintedSprite } from "./scene.js";

const FADE_MS = 450;
const FLOCK_COLOUR = PALETTE[0];
const FLOCK_OPACITY = 0.13;
const MOST_LABEL_LENGTH = 28;

const sprites = new Map();

function spriteOf(colour) {
  if (!sprites.has(colour)) sprites.set(colour, tintedSprite(colour));
  return sprites.get(colour);
}

function drawRunners(context, playback) {
  const { leader, course, runners } = playback;
  const copies = new Map();
  // Darkening drops the sprites' white outlines, which would muddy a crowd.
  context.globalCompositeOperation = "darken";
  for (let index = runners.length - 1; index >= 0; index--) {
    const runner = runners[index];
    const { dino, colour } = runner;
    const sinceEnd = dino.outcome === null ? 0 : course.time - dino.outcome.time;
    if (runner === leader || sinceEnd > FADE_MS) continue;
    // More dinos in one pose would only hide the others.
    const pose = `${dino.trex.yPos} ${dino.trex.ducking} ${sinceEnd} ${colour}`;
    copies.set(pose, (copies.get(pose) ?? 0) + 1);
    if (copies.get(pose) > 4) continue;
    drawDino(context, dino, course.time, {
      opacity: (colour ? 0.7 : FLOCK_OPACITY) * (1 - sinceEnd / FADE_MS),
      shift: -Math.round((sinceEnd * course.speed) / course.msPerFrame / 6),
      sprite: spriteOf(colour ?? FLOCK_COLOUR),
    });
  }
  context.globalCompositeOperation = "source-over";
  drawDino(context, leader.dino, course.time, { sprite: leader.colour ? spriteOf(leader.colour) : null });
}

/** Labels follow their dinos, and step aside for each other. */
function drawLabels(context, { runners, course }) {
  const labelled = runners.filter(({ label, dino }) => label && (dino.outcome?.time ?? Infinity) >= course.time);
  labelled.sort((a, b) => b.dino.trex.yPos - a.dino.trex.yPos);
  context.font = "bold 10px system-ui, sans-serif";
  let free = HEIGHT;
  for (const { label, colour, dino } of labelled) {
    free = Math.min(free - 11, dino.trex.yPos + 4);
    context.fillStyle = colour;
    const text = label.length > MOST_LABEL_LENGTH ? `…${label.slice(1 - MOST_LABEL_LENGTH)}` : label;
    context.fillText(text, dino.trex.xPos + 50, free < 9 ? 40 - free : free);
  }
}

function drawBoxes(context, { leader, course }) {
  const outline = (colour, { xPos, yPos }, boxes) => {
    context.strokeStyle = colour;
    for (const box of boxes) context.strokeRect(xPos + 1 + box.x, yPos + 1 + box.y, box.width, box.height);
  };
  context.lineWidth = 1;
  for (const obstacle of course.horizon.obstacles) outline("#e5484d", obstacle, obstacle.collisionBoxes);
  outline("#12a150", leader.dino.trex, leader.dino.trex.getCollisionBoxes());
}

/** The context is in the game's own pixels. Returns the colour of the sky. */
export function drawStage(context, playback, boxes) {
  const { course } = playback;
  context.imageSmoothingEnabled = false;
  // Chrome inverts the page at night; a dusk keeps the runners' colours.
  const dusk = Math.min(1, Math.max(0, course.horizon.nightMode.opacity));
  const sky = (context.fillStyle = `rgb(${255 - 52 * dusk} ${255 - 44 * dusk} ${255 - 22 * dusk})`);
  context.fillRect(0, 0, course.width, HEIGHT);
  context.globalCompositeOperation = "darken";
  drawCourse(context, course);
  drawScore(context, course.width, playback.scoreOf(playback.leader));
  context.globalCompositeOperation = "source-over";
  drawRunners(context, playback);
  drawLabels(context, playback);
  if (boxes) drawBoxes(context, playback);
  return sky;
}
