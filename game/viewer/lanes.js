// A lane for each racer, which is also the button that follows it.
import { HEIGHT } from "../../js_patches/boot/constants.js";
import { drawLane } from "../../js_patches/drawing/stage.js";
import { element, format, make } from "../shared/page.js";
import { hasCrashed } from "./player.js";

function makeLane(player, { label, colour, flock }, lane) {
  const canvas = make("canvas", { width: flock.course.width, height: HEIGHT });
  const onclick = () => player.follow(player.chosen === lane ? null : lane);
  return make("button", { onclick, style: `--lane: ${colour}` }, canvas, make("b", {}, label), make("span", {}));
}

export function paintLanes(player) {
  const { playback, subject } = player;
  const racers = playback.runners.filter(({ label }) => label);
  const lanes = element("lanes");
  lanes.hidden = racers.length < 2;
  if (lanes.hidden) return;
  lanes.style.setProperty("--count", racers.length);
  if (lanes.children.length !== racers.length)
    lanes.replaceChildren(...racers.map((each, lane) => makeLane(player, each, lane)));
  racers.forEach((runner, lane) => {
    const button = lanes.children[lane];
    const [canvas, , standing] = button.children;
    // Episodes of a recording differ in width.
    if (canvas.width !== runner.flock.course.width) canvas.width = runner.flock.course.width;
    drawLane(canvas.getContext("2d", { alpha: false }), runner);
    standing.textContent = `${hasCrashed(runner) ? "out at " : ""}${format(playback.scoreOf(runner))}`;
    button.ariaPressed = runner === subject;
  });
}
