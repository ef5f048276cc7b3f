// Draws a course with the game's own objects. Nothing here touches what decides an episode.
import { game } from "../boot/game.js";
import { drawingOn } from "../sim/sprites.js";

/** Ground, clouds and night: kept up only for courses that somebody looks at. */
export class Scenery {
  constructor(course) {
    this.course = course;
    this.nightUntil = 0;
    this.nextNight = game.stock.invertDistance;
    course.scenery = this;
  }

  get night() {
    return this.course.time < this.nightUntil;
  }

  move(elapsed) {
    const { horizon, speed, score, time } = this.course;
    if (score >= this.nextNight) {
      this.nextNight += game.stock.invertDistance;
      this.nightUntil = time + game.stock.invertFadeDuration;
    }
    game.drawingFrom(horizon.streams.scenery, () => horizon.update(elapsed, speed, false, this.night));
  }
}

const meters = new Map();

export function drawCourse(context, { horizon }) {
  drawingOn(context, () => {
    for (const line of horizon.horizonLines) line.draw();
    if (horizon.nightMode.opacity > 0) horizon.nightMode.draw();
    for (const cloud of horizon.clouds) cloud.draw();
    for (const obstacle of horizon.obstacles) obstacle.draw();
  });
}

export function drawScore(context, width, score) {
  if (!meters.has(width)) meters.set(width, game.newMeter(width));
  const meter = meters.get(width);
  const digits = [...String(score).padStart(5, "0")];
  drawingOn(context, () => digits.forEach((digit, place) => meter.draw(place + 5 - digits.length, Number(digit))));
}

/** The game's sprite sheet with its dark pixels in another colour. */
export function tintedSprite(colour) {
  const sheet = game.runner.getRunnerImageSprite();
  const canvas = new OffscreenCanvas(sheet.naturalWidth, sheet.naturalHeight);
  const context = canvas.getContext("2d");
  context.filter = "contrast(4)";
  context.drawImage(sheet, 0, 0);
  context.filter = "none";
  context.globalCompositeOperation = "lighten";
  context.fillStyle = colour;
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.globalCompositeOperation = "destination-in";
  context.drawImage(sheet, 0, 0);
  return canvas.transferToImageBitmap();
}
