// Draws a playback as one runner meets it: its course, itself solid, the others translucent, the dead left behind.
import { HEIGHT, PALETTE } from "../boot/constants.js";
import { drawDino } from "../sim/sprites.js";
import { drawCourse, drawScore, tintedSprite } from "./scene.js";

const FADE_MS = 450;
const FLOCK_COLOUR = PALETTE[0];
const FLOCK_OPACITY = 0.13;
const RIVAL_OPACITY = 0.3;
const BOXED_OPACITY = 0.45;
const JUMP_ROOM = 85;
const LEAST_FOR_ONE_ROW = 400;
// More dinos in one pose would only hide the others.
const MOST_IN_A_POSE = 4;

const sprites = new Map();

function spriteOf(colour) {
  if (!sprites.has(colour)) sprites.set(colour, tintedSprite(colour));
  return sprites.get(colour);
}

/** A rival that ran on after the subject's crash is elsewhere on the course, and is left out. */
function drawOthers(context, runners, subject) {
  const { course } = subject.flock;
  const copies = new Map();
  // Darkening drops the sprites' white outlines, which would muddy a crowd.
  context.globalCompositeOperation = "darken";
  for (const runner of runners.toReversed()) {
    const { dino, colour, flock } = runner;
    const sinceEnd = dino.outcome === null ? 0 : course.time - dino.outcome.time;
    if (runner === subject || sinceEnd > FADE_MS || flock.course.updates > course.updates) continue;
    const pose = `${dino.trex.yPos} ${dino.trex.ducking} ${sinceEnd} ${colour}`;
    copies.set(pose, (copies.get(pose) ?? 0) + 1);
    if (copies.get(pose) > MOST_IN_A_POSE) continue;
    drawDino(context, dino, course.time, {
      opacity: (colour ? RIVAL_OPACITY : FLOCK_OPACITY) * (1 - sinceEnd / FADE_MS),
      shift: -Math.round((sinceEnd * course.speed) / course.msPerFrame / 6),
      sprite: spriteOf(colour ?? FLOCK_COLOUR),
    });
  }
  context.globalCompositeOperation = "source-over";
}

function drawSubject(context, { dino, colour, flock }, opacity = 1) {
  drawDino(context, dino, flock.course.time, { opacity, sprite: colour ? spriteOf(colour) : null });
}

function drawBoxes(context, { dino: { trex }, flock }) {
  const outline = (colour, { xPos, yPos }, boxes) => {
    context.strokeStyle = colour;
    for (const box of boxes) context.strokeRect(xPos + 1 + box.x, yPos + 1 + box.y, box.width, box.height);
  };
  context.lineWidth = 1;
  for (const obstacle of flock.course.horizon.obstacles) outline("#e5484d", obstacle, obstacle.collisionBoxes);
  outline("#12a150", trex, trex.getCollisionBoxes());
}

/** Returns the colour of the sky. */
function drawBackdrop(context, course) {
  context.imageSmoothingEnabled = false;
  // Chrome inverts the page at night; a dusk keeps the runners' colours.
  const dusk = Math.min(1, Math.max(0, course.horizon.nightMode.opacity));
  const sky = (context.fillStyle = `rgb(${255 - 52 * dusk} ${255 - 44 * dusk} ${255 - 22 * dusk})`);
  context.fillRect(0, 0, course.width, HEIGHT);
  context.globalCompositeOperation = "darken";
  drawCourse(context, course);
  context.globalCompositeOperation = "source-over";
  return sky;
}

/** The score and, for a racer, its name: on the right, where no jump crosses them. A narrow lane needs two rows. */
function drawStanding(context, playback, runner, width) {
  context.globalCompositeOperation = "darken";
  drawScore(context, width, playback.scoreOf(runner));
  context.globalCompositeOperation = "source-over";
  if (!runner.colour) return;
  Object.assign(context, { font: "bold 12px system-ui, sans-serif", textAlign: "right", fillStyle: runner.colour });
  const [right, y] = width < LEAST_FOR_ONE_ROW ? [width - 11, 35] : [width - 76, 20];
  context.fillText(runner.label, right, y, right - JUMP_ROOM);
}

/** The context is in the game's own pixels. Returns the colour of the sky. */
export function drawStage(context, playback, boxes, subject = playback.leader) {
  const { course } = subject.flock;
  const sky = drawBackdrop(context, course);
  drawStanding(context, playback, subject, course.width);
  drawOthers(context, playback.runners, subject);
  drawSubject(context, subject, boxes ? BOXED_OPACITY : 1);
  if (boxes) drawBoxes(context, subject);
  return sky;
}

/** One runner alone. Racers all stand at one x, so only lanes can show each of them. A lane stops at its crash. */
export function drawLane(context, runner) {
  drawBackdrop(context, runner.flock.course);
  drawSubject(context, runner);
}

/** A lane cut to a width, under its runner's name and score. */
export function drawNamedLane(context, playback, runner, width) {
  drawLane(context, runner);
  drawStanding(context, playback, runner, width);
}
