// Lets the game's objects draw on something of ours: a canvas, or anything else that takes draw calls.
import { game } from "../boot/game.js";

const CRASHED = 0;

let puppet = null;
let sheet = null;

/** The pixels of the game's one sprite sheet. At a pixel ratio of 1, sprites are drawn at their own size. */
export function spriteSheet() {
  if (sheet !== null) return sheet;
  const image = game.runner.getRunnerImageSprite();
  const { naturalWidth: width, naturalHeight: height } = image;
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  context.drawImage(image, 0, 0);
  return (sheet = context.getImageData(0, 0, width, height));
}

export function drawingOn(context, draw) {
  game.pen.target = context;
  draw();
  game.pen.target = null;
  game.pen.globalAlpha = context.globalAlpha = 1;
}

/** Draw a dino through a puppet that copies its pose, since the game's drawing can move a Trex. */
export function drawDino(context, { trex, outcome }, time, { opacity = 1, shift = 0, sprite = null } = {}) {
  puppet ??= game.newTrex();
  const crashed = outcome?.obstacle > 0;
  if (crashed) puppet.update(0, CRASHED);
  const { currentAnimFrames: poses, msPerFrame, status } = crashed ? puppet : trex;
  puppet.status = status;
  puppet.xPos = trex.xPos + shift;
  puppet.yPos = trex.yPos;
  puppet.ducking = trex.ducking && !crashed;
  puppet.resourceProvider = sprite === null ? game.runner : { getRunnerImageSprite: () => sprite };
  game.pen.globalAlpha = opacity;
  drawingOn(context, () => puppet.draw(poses[Math.floor(time / msPerFrame) % poses.length], 0));
}
