// Shows the `silhouette` observation: its grid on the stage, and its two pictures in a panel.
import { PALETTE } from "../../js_patches/boot/constants.js";
import { CELL_HEIGHT, CELL_WIDTH, CELLS, COLUMNS, ROWS, TOP } from "../../js_patches/player/silhouette.js";
import { COLOURS, write } from "../shared/plots.js";

const NAMES = ["now", "afterimage"];
const NAME_HEIGHT = 15;

export function drawGrid(context) {
  context.beginPath();
  for (let column = 0; column < COLUMNS; column++) context.rect(column * CELL_WIDTH, TOP, CELL_WIDTH, ROWS * CELL_HEIGHT);
  for (let row = 0; row < ROWS; row++) context.rect(0, TOP + row * CELL_HEIGHT, COLUMNS * CELL_WIDTH, CELL_HEIGHT);
  Object.assign(context, { strokeStyle: PALETTE[2], lineWidth: 0.4, globalAlpha: 0.5 });
  context.stroke();
  context.globalAlpha = 1;
}

export function drawSilhouette(context, width, height, inputs) {
  const [wide, tall] = [width / COLUMNS, (height / NAMES.length - NAME_HEIGHT - 1) / ROWS];
  NAMES.forEach((name, place) => {
    const top = (place * height) / NAMES.length + NAME_HEIGHT;
    write(context, name, 0, top - NAME_HEIGHT / 2);
    context.strokeStyle = COLOURS.line;
    context.strokeRect(0.5, top, width - 1, ROWS * tall);
    context.fillStyle = COLOURS.ink;
    for (let cell = 0; cell < CELLS; cell++) {
      // The root makes faint cells visible.
      context.globalAlpha = Math.sqrt(Math.min(1, inputs[place * CELLS + cell] ?? 0));
      context.fillRect((cell % COLUMNS) * wide, top + Math.floor(cell / COLUMNS) * tall, wide, tall);
    }
    context.globalAlpha = 1;
  });
}
