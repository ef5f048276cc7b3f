// Frames of a playback, for an animation: the stage for one runner, and a grid of lanes for several.
import { wallClock, SLICE_MS } from "../boot/clock.js";
import { HEIGHT } from "../boot/constants.js";
import { Playback } from "../drawing/playback.js";
import { drawNamedLane, drawStage } from "../drawing/stage.js";

const GRID_WIDTH = 900;
// For each number of racers. Four columns are as many as leave room for a name.
const COLUMNS = [1, 2, 3, 2, 3, 3, 4, 4, 3, 4, 4, 4];
const RULE_COLOUR = "#d8d8d8";

let playback = null;
let context = null;
let grid = null;

export function loadFilm({ groups, course, cap }) {
  playback = new Playback(groups, course, cap);
  const count = playback.runners.length;
  const columns = COLUMNS[count - 1];
  grid = { columns, width: Math.min(playback.course.width, GRID_WIDTH / columns) };
  const size = [columns * grid.width, Math.ceil(count / columns) * HEIGHT];
  context = new OffscreenCanvas(...size).getContext("2d", { alpha: false, willReadFrequently: true });
  return { size };
}

function drawGrid({ columns, width }) {
  context.fillStyle = "#fff";
  context.fillRect(0, 0, context.canvas.width, context.canvas.height);
  playback.runners.forEach((runner, lane) => {
    context.save();
    context.translate((lane % columns) * width, Math.floor(lane / columns) * HEIGHT);
    context.beginPath();
    context.rect(0, 0, width, HEIGHT);
    context.clip();
    drawNamedLane(context, playback, runner, width);
    Object.assign(context, { strokeStyle: RULE_COLOUR, lineWidth: 2 });
    context.strokeRect(0, 0, width, HEIGHT);
    context.restore();
  });
}

/** The picture at a moment of game time, as RGBA bytes. A far moment takes several requests to reach. */
export function film({ milliseconds }) {
  const deadline = wallClock() + SLICE_MS;
  while (!playback.over && playback.course.time < milliseconds) {
    if (wallClock() > deadline) return {};
    playback.seek(Math.min(milliseconds, playback.course.time + 1000));
  }
  if (playback.runners.length > 1) drawGrid(grid);
  else drawStage(context, playback, false);
  return new Uint8Array(context.getImageData(0, 0, context.canvas.width, context.canvas.height).data.buffer);
}
