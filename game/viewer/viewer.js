// The viewer: plays the shows that Python sends, for `--watch`, `replay` and `record`.
import { ready } from "../../js_patches/boot/game.js";
import { element, everyFrame, paintStage } from "../shared/page.js";
import { showCaptions } from "./captions.js";
import { Controls } from "./controls.js";
import { paintLanes } from "./lanes.js";
import { drawInputLines } from "./lines.js";
import { Link } from "./link.js";
import { Player } from "./player.js";
import { paintRun, showEnding } from "./run_panels.js";
import { paintRunner } from "./runner_panels.js";
import { drawGrid } from "./silhouette.js";

const PANEL_MS = 50;
const WINDOW_NUMBER = Number(new URLSearchParams(location.search).get("window"));

await ready;

// The address is new for every command, so only a reload finds this.
const kept = JSON.parse(sessionStorage.getItem(location.pathname));
const view = kept?.view ?? { lines: true, boxes: false };
export const player = new Player(WINDOW_NUMBER, (message) => link.send(message));
const link = new Link(receive);
const controls = new Controls(player, link, view);
let paintedAt = 0;

function receive(show) {
  const first = player.show === null;
  player.brief = link.news.pace !== "every";
  player.load(show);
  if (first && kept?.state) player.restore(kept.state);
  showEnding(show.ending);
  element("panels").hidden = false;
  controls.refresh();
}

function paintGame() {
  const { playback, subject } = player;
  const context = paintStage(playback, view.boxes, subject);
  const drawInputs = subject.flock.observer.pictured ? drawGrid : drawInputLines;
  if (view.lines && subject !== playback.person) drawInputs(context, subject);
  paintLanes(player);
}

everyFrame((elapsed, now) => {
  link.beat(now, player.paused);
  if (player.show !== null) {
    player.brief = link.news.pace !== "every";
    // Nobody is left to keep a recording.
    player.paused ||= link.closed && player.show.mode === "record";
    player.tick(elapsed);
    paintGame();
  }
  if (now < paintedAt + PANEL_MS) return;
  paintedAt = now;
  showCaptions(player, link);
  if (player.show === null) return;
  controls.refresh();
  paintRunner(player);
  paintRun(player, link.news);
});

window.addEventListener("pagehide", () => {
  if (player.show !== null) sessionStorage.setItem(location.pathname, JSON.stringify({ view, state: player.state }));
});
