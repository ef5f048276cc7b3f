// A volunteer's page: answers the same requests as any worker, and says truly what it is doing.
import { wallClock, SLICE_MS } from "../../js_patches/boot/clock.js";
import { ready } from "../../js_patches/boot/game.js";
import { compare } from "../../js_patches/checks/fidelity.js";
import { play, playOn } from "../../js_patches/requests/rollout.js";
import { element, everyFrame } from "../shared/page.js";
import { animate, showNews, stage } from "./display.js";
import { forget, identify, remembered } from "./identity.js";
import { Link } from "./link.js";

const WORK_MS = 30;
const IDLE_MS = 3000;
const FAILURES_UNTIL_UNREACHABLE = 3;
const WORKING = "Working. Thank you!";

let link = null;
let workedAt = -Infinity;
let flockSeen = false;

function say(text, tone) {
  const state = element("state");
  // A screen reader reads out every change.
  if (state.textContent !== text) state.textContent = text;
  state.dataset.tone = tone;
}

function setControls(canStart) {
  element("start").disabled = element("name").disabled = !canStart;
  element("stop").disabled = link === null;
  element("forget").disabled = link !== null || remembered() === null;
}

function clearStage() {
  flockSeen = false;
  stage(null);
}

function end(text, tone, canStart) {
  link?.stop();
  link = null;
  clearStage();
  say(text, tone);
  setControls(canStart);
}

const fail = (error) => end(`This browser cannot play the game (${error}). Try an up-to-date Chrome.`, "trouble", false);

/** Unlike a timer, a message is not slowed down in a hidden tab. */
function breathe() {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(null);
  return new Promise((resume) => (port1.onmessage = resume)).finally(() => port1.close());
}

/** Work for a whole slice, in pieces short enough that the page stays alive. */
async function work(begin, request, wanted) {
  workedAt = wallClock();
  say(WORKING, "live");
  const deadline = workedAt + SLICE_MS;
  let reply = begin({ ...request, slice: WORK_MS });
  while (reply.outcomes === null && wallClock() < deadline) {
    await breathe();
    if (!wanted()) return null;
    reply = playOn({ slice: WORK_MS });
  }
  return reply;
}

const ANSWERS = {
  introduce: remembered,
  compare,
  play(request, wanted) {
    const { game, networks, courses } = request;
    if (networks.length > 1 || !flockSeen) {
      stage({ game, networks, course: courses[0] }, "Some of the dinos that this tab has played, at normal speed.");
    }
    flockSeen = true;
    return work(play, request, wanted);
  },
  play_on: (request, wanted) => work(playOn, request, wanted),
  news(news) {
    const { wanted, volunteers, show } = news.run;
    showNews(news);
    if (wanted) {
      say(`Waiting for more volunteers: ${Math.min(volunteers, wanted)} of ${wanted} here.`, "live");
      stage(show, "While you wait: dinos that press keys at random. Evolution has to do better than this.");
    } else if (wallClock() > workedAt + IDLE_MS) say("Connected. Waiting for the host to send work.", "live");
    return {};
  },
  farewell(news) {
    const { reason, run } = news;
    if (reason !== null) return end(`The host let this browser go. ${reason}`, "trouble", true);
    showNews(news);
    if (!run.result) return end("The host has stopped the run. If it goes on, there will be a new link.", "", false);
    end("The run has ended. Thank you!", "", false);
    stage(run.show, "The champion, on a course that it had never seen.");
  },
};

async function answer(request, wanted) {
  try {
    return await ANSWERS[request.do](request, wanted);
  } catch (error) {
    return fail(error);
  }
}

function lost(failures) {
  workedAt = -Infinity;
  clearStage();
  const unreachable = "Cannot reach the host: the network may be down, or the run over. Still trying…";
  say(failures < FAILURES_UNTIL_UNREACHABLE ? "Not connected. Reconnecting…" : unreachable, "trouble");
}

element("form").onsubmit = (event) => {
  event.preventDefault();
  identify(element("name").value.trim());
  const refused = () => end("This link is out of date. Ask the host for the new one.", "trouble", false);
  link = new Link({ answer, lost, refused });
  workedAt = -Infinity;
  say("Connecting…", "");
  setControls(false);
};
element("stop").onclick = () => end("Stopped. Press Start to go on.", "", true);
element("forget").onclick = () => {
  forget();
  element("name").value = "";
  element("forget").disabled = true;
};
element("name").value = remembered()?.name ?? "";
ready.then(() => {
  document.title = "dinolab: help to evolve a dino";
  end("Not started.", "", true);
  everyFrame(animate);
}, fail);
