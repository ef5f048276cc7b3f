// The words around the stage: what is on it, what has just happened, and what is waiting for what.
import constants from "../../js_patches/boot/constants.json" with { type: "json" };
import { element, format, setText, showFigures } from "../shared/page.js";
import { hasCrashed } from "./player.js";

const OBSTACLE_NAMES = Object.values(constants.obstacles);
const KEYS = "Space or ↑ starts and jumps, ↓ ducks.";

/** A runner as the panels call it. */
export function nameOf({ show, playback, turn }, runner) {
  if (runner.label) return runner.label;
  if (show.ending) return "the champion";
  if (show.one_at_a_time) return `dino ${turn + 1}`;
  return playback.runners.length > 1 ? "the leader" : "the dino";
}

function crashOf({ dino: { outcome } }) {
  const name = OBSTACLE_NAMES[outcome.obstacle - 1];
  return `hit a ${name}${outcome.size > 1 ? ` (${outcome.size} in a row)` : ""} at ${format(outcome.score)}`;
}

function figures({ show, playback, subject, turn }) {
  const { runners } = playback;
  const running = runners.filter((runner) => !hasCrashed(runner)).length;
  return {
    ...(show.step && { [show.step_name]: show.step }),
    ...(show.one_at_a_time && { individual: `${turn + 1} of ${show.groups[0].runners.length}` }),
    ...(runners.length > 1 && { running: `${running} of ${runners.length}` }),
    ...show.own_scores,
    score: playback.scoreOf(subject),
  };
}

function caption({ show, playback: { runners } }) {
  if (show.caption || show.mode !== "replay") return show.caption ?? "";
  return runners.length > 1 ? "Every racer runs the same course. Choose a lane to follow its racer." : "";
}

function outcomeOfFlock({ show, playback, subject }) {
  const { runners } = playback;
  const survivors = runners.filter((runner) => !hasCrashed(runner)).length;
  const score = format(playback.scoreOf(subject));
  if (runners.length === 1) return survivors ? `It reached ${score}.` : `It ${crashOf(subject)}.`;
  const step = `${show.step_name} ${show.step}`;
  return survivors
    ? `${survivors} of ${runners.length} reached ${score} in ${step}.`
    : `All crashed in ${step}. The last ${crashOf(subject)}.`;
}

function noticeForPerson({ show, playback: { person }, paused }) {
  const recording = show.mode === "record";
  if (hasCrashed(person)) return `You ${crashOf(person)}.${recording ? "" : " Space starts again."}`;
  if (person.dino.outcome !== null) return `You reached ${format(show.cap)}, the end of the race.`;
  if (person.flock.course.time < (recording ? 1 : 3000))
    return recording ? `${KEYS} Close the window to finish.` : KEYS;
  return paused ? "Paused. Space goes on." : "";
}

function notice(player, link) {
  const { show, playback, subject } = player;
  if (show.mode === "record" && link.closed) return "Recording has ended. The terminal says what was kept.";
  if (link.freshNotice) return link.freshNotice;
  if (subject === playback.person || show.mode === "record") return noticeForPerson(player);
  if (show.mode === "watch") return player.over ? outcomeOfFlock(player) : "";
  if (hasCrashed(subject)) return `${subject.label} ${crashOf(subject)}.`;
  return playback.over ? `${subject.label} reached ${format(show.cap)}, the end of the race.` : "";
}

function waitingFor({ show, finished, paused }, { pace, step, state, others }) {
  const training =
    state === "over" ? "Training is over, and its result" : `Training has reached ${show.step_name} ${step}, and`;
  const why = others === "paused" ? ", which is paused. Next goes on without it" : "";
  if (finished && others && pace !== "free") return `${training} waits for another window${why}.`;
  if (finished) return state === "over" ? "Training is over." : "This window waits for training.";
  if (pace === "free" || state === "training")
    return `Training runs on meanwhile, and has reached ${show.step_name} ${step}.`;
  return `${training} waits for this window${paused ? ", which is paused" : ""}.`;
}

function status(player, { closed, news }) {
  const { show } = player;
  if (closed && show.mode === "watch" && !show.ending)
    return "dinolab ended before the run did. The terminal says why.";
  if (closed)
    return `dinolab has finished${show.mode === "watch" ? ", so nothing more can be saved" : ""}. You can close this window.`;
  if (show.ending) return "Close this window to finish.";
  if (show.mode !== "watch" || !news.pace) return "";
  const pace = {
    story: `You see some ${show.step_name}s, each sped up as it goes.`,
    every: `You see every ${show.step_name} in full, which can take over a minute each.`,
    free: `You see the newest ${show.step_name} whenever one ends.`,
  };
  return `${pace[news.pace]} ${waitingFor(player, news)}`;
}

export function showCaptions(player, link) {
  if (player.show === null) return setText("notice", link.closed ? "dinolab has finished." : link.lastNotice);
  const { title } = player.show;
  if (element("title").title !== title) document.title = `dinolab: ${(element("title").title = title)}`;
  setText("title", title);
  showFigures("figures", figures(player));
  setText("caption", caption(player));
  setText("notice", notice(player, link));
  setText("status", status(player, link));
  element("status").classList.toggle("stalled", link.closed || (player.finished && link.news.others === "paused"));
}
