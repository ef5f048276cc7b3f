// A volunteer's page: answers the same requests as any worker, and shows what it is working on.
import { wallClock, SLICE_MS } from "../../js_patches/boot/clock.js";
import { ready } from "../../js_patches/boot/game.js";
import { compare } from "../../js_patches/checks/fidelity.js";
import { Playback } from "../../js_patches/drawing/playback.js";
import { play, playOn } from "../../js_patches/requests/rollout.js";
import { openSocket } from "../../js_patches/requests/socket.js";
import { element, paintStage, showFigures, everyFrame } from "../shared/page.js";
import { paint, drawCurve } from "../shared/plots.js";

const WORK_MS = 30;
const MOST_SHOWN = 60;
const SHOWN_CAP = 400;

let socket = null;
let latestJob = null;
let playback = null;
let clock = 0;

function setState(text, working) {
  element("state").textContent = text;
  element("start").disabled = element("name").disabled = working;
  element("stop").disabled = !working;
}

/** Unlike a timer, a message is not slowed down in a hidden tab. */
function breathe() {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(null);
  return new Promise((resume) => (port1.onmessage = resume)).finally(() => port1.close());
}

/** Work for a whole slice, in pieces short enough that the page stays alive. */
async function work(begin, request) {
  const deadline = wallClock() + SLICE_MS;
  let reply = begin({ ...request, slice: WORK_MS });
  while (reply.outcomes === null && wallClock() < deadline && socket.readyState === WebSocket.OPEN) {
    await breathe();
    reply = playOn({ slice: WORK_MS });
  }
  return reply;
}

const ANSWERS = {
  introduce: () => ({ name: element("name").value }),
  compare,
  play(request) {
    if (request.networks.length > 1 || latestJob === null) latestJob = request;
    return work(play, request);
  },
  play_on: (request) => work(playOn, request),
  news({ frames, jobs, run: { curve = [], figures = {} } }) {
    setState("Working. Thank you!", true);
    element("progress").hidden = false;
    showFigures("contribution", { frames, batches: jobs });
    showFigures("run", figures);
    paint("curve", (...canvas) => drawCurve(...canvas, curve));
    return {};
  },
  farewell({ reason }) {
    socket.onclose = null;
    setState(reason === null ? "The run has ended. Thank you!" : `The host let this browser go. ${reason}`, false);
  },
};

function start(event) {
  event.preventDefault();
  const own = (socket = openSocket("socket"));
  setState("Connecting…", true);
  own.onclose = () => setState("Not connected: the run has ended, or the link is out of date.", false);
  own.onmessage = async ({ data }) => {
    const request = JSON.parse(data);
    const reply = await ANSWERS[request.do](request);
    if (reply && own.readyState === WebSocket.OPEN) own.send(JSON.stringify(reply));
  };
}

function stop() {
  socket.onclose = null;
  socket.close();
  setState("Stopped.", false);
}

function showOwnDinos(elapsed) {
  if (latestJob === null || socket.readyState !== WebSocket.OPEN) return;
  if (playback === null || playback.over) {
    const { game, networks, courses } = latestJob;
    const runners = networks.slice(0, MOST_SHOWN).map((network) => ({ network }));
    playback = new Playback([{ game, runners }], courses[0], SHOWN_CAP);
    clock = 0;
    element("own-dinos").hidden = false;
  }
  clock += elapsed;
  if (playback.course.time < clock) playback.seek(clock);
  paintStage(playback, false);
}

element("form").onsubmit = start;
element("stop").onclick = stop;
ready.then(() => {
  document.title = "dinolab: help to evolve a dino";
  everyFrame(showOwnDinos);
});
