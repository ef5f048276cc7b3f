// The viewer: plays the shows that Python sends, for `--watch`, `replay` and `record`.
import { wallClock } from "../../js_patches/boot/clock.js";
import { ready } from "../../js_patches/boot/game.js";
import { openSocket } from "../../js_patches/requests/socket.js";
import { element, paintStage, showFigures, everyFrame } from "../shared/page.js";
import { paintLeader, paintProgress, paintStandings } from "./panels.js";
import { keyboard, SharedPlayback } from "./person.js";

const SPEEDS = [0.25, 0.5, 1, 2, 4, 8, 16, 64, 256, Infinity];
const NORMAL_SPEED = SPEEDS.indexOf(1);
const WORK_MS_A_FRAME = 10;
const LINGER_MS = 600;
const FREE_SHOW_MS = 12000;
const BEFORE_CRASH_MS = 1500;
const PANEL_MS = 50;
const HEARTBEAT_MS = 400;
const WINDOW_NUMBER = Number(new URLSearchParams(location.search).get("window"));

const state = { speed: NORMAL_SPEED, paused: false, boxes: false, free: false, joined: false };
let socket = null;
let show = null;
let progress = { curve: [], latest: null };
let playback = null;
// Which individual is on, when they come one at a time.
let turn = 0;
// The game time that the playback should have reached.
let clock = 0;
let lingered = 0;
let finished = false;
let focus = null;
let activity = null;
let noticeUntil = 0;

const send = (message) => socket.readyState === WebSocket.OPEN && socket.send(JSON.stringify(message));

function notify(text, milliseconds = 3000) {
  element("notice").textContent = text;
  noticeUntil = wallClock() + milliseconds;
}

function groupsOnStage() {
  if (show.one_at_a_time) return [{ game: show.groups[0].game, runners: [show.groups[0].runners[turn]] }];
  return state.joined || show.mode === "record" ? [show.person, ...show.groups] : show.groups;
}

function begin() {
  playback = new SharedPlayback(groupsOnStage(), show.courses[WINDOW_NUMBER % show.courses.length], show.cap);
  clock = lingered = keyboard.tapped = 0;
  finished = false;
  if (show.mode === "record") playback.record();
}

function receiveShow(message) {
  if (show === null && message.speed) state.speed = SPEEDS.findIndex((speed) => speed >= message.speed);
  show = message;
  turn = 0;
  begin();
  document.title = `dinolab: ${show.title}`;
  element("title").textContent = show.title;
  element("next-label").textContent = `Next ${show.step_name}`;
  element("crash").disabled = !show.crashes?.length;
  for (const control of document.querySelectorAll("[data-modes]"))
    control.hidden = !control.dataset.modes.includes(show.mode);
  if (show.mode !== "record") return;
  state.paused = true;
  notify("Space or ↑ starts and jumps, ↓ ducks. Close the window to finish.", Infinity);
}

function receive({ data }) {
  const message = JSON.parse(data);
  if (message.type === "show") receiveShow(message);
  if (message.type === "notice") notify(message.text);
  if (message.type === "progress") [progress, state.free] = [message, message.free];
}

/** Keep the activity of the first network that is still running. Networks share their memory for it. */
function watchLeader() {
  const withNetwork = playback.runners.filter(({ network }) => network !== null);
  const runner =
    withNetwork.find(({ dino }) => dino.outcome === null) ?? (withNetwork.includes(focus) ? focus : withNetwork[0]);
  if (runner !== focus) [focus, activity] = [runner ?? null, null];
  if (focus === null) return;
  let wanted = true;
  focus.flock.onDecision = (dino) => {
    if (!wanted || dino !== focus.dino) return;
    activity = dino.network.activity();
    wanted = false;
  };
}

function play(elapsed) {
  const deadline = wallClock() + WORK_MS_A_FRAME;
  clock += elapsed * SPEEDS[state.speed];
  const half = playback.course.timing.period / 2;
  while (!playback.over && playback.course.time + half < clock) {
    playback.frame();
    if (playback.front.frames % 32 === 0 && wallClock() > deadline) clock = 0;
  }
  if (clock === 0 || playback.over) clock = playback.course.time;
}

function seek(milliseconds) {
  playback.seek(Math.max(0, milliseconds));
  clock = playback.course.time;
  lingered = 0;
}

function saveRecording() {
  if (playback.recorder?.hasNews) send({ type: "piece", piece: playback.recorder.takePiece(false) });
}

function endWhenDone(elapsed) {
  const cutShort =
    (state.free && clock > FREE_SHOW_MS) || (show.mode === "record" && playback.person.dino.outcome !== null);
  if (finished || !(playback.over || cutShort)) return;
  lingered += Math.max(1, elapsed) * (show.mode === "watch" ? SPEEDS[state.speed] : 1);
  if (lingered < LINGER_MS) return;
  if (show.one_at_a_time && !state.free && turn + 1 < show.groups[0].runners.length) {
    turn++;
    return begin();
  }
  finished = true;
  send({ type: "finished", number: show.number, scores: playback.runners.map((runner) => playback.scoreOf(runner)) });
}

function paintPanels() {
  const { runners, leader, course } = playback;
  const running = runners.filter(({ dino }) => !dino.outcome?.obstacle).length;
  showFigures("figures", {
    ...(show.step && { [show.step_name]: show.step }),
    ...(show.one_at_a_time
      ? { individual: `${turn + 1} of ${show.groups[0].runners.length}` }
      : { running: `${running} of ${runners.length}` }),
    score: playback.scoreOf(leader),
  });
  if (focus !== null) paintLeader(focus, activity);
  if (show.mode === "watch") paintProgress(progress, show.step_name);
  else paintStandings(playback);
  element("speed").textContent = state.speed === SPEEDS.length - 1 ? "max" : `${SPEEDS[state.speed]}×`;
  Object.assign(element("scrubber"), { max: Math.max(show.length ?? 0, course.time), value: course.time });
  const pressed = { pause: state.paused, boxes: state.boxes, free: state.free, join: state.joined };
  for (const [id, on] of Object.entries(pressed)) element(id).setAttribute("aria-pressed", on);
}

let paintedAt = 0;
let beatAt = 0;

function tick(elapsed, now) {
  if (now > beatAt + HEARTBEAT_MS) {
    beatAt = now;
    send({ type: "seen" });
  }
  if (playback === null) return;
  watchLeader();
  if (!state.paused) {
    play(elapsed);
    saveRecording();
    endWhenDone(elapsed);
  }
  paintStage(playback, state.boxes);
  if (now < paintedAt + PANEL_MS) return;
  paintedAt = now;
  paintPanels();
  if (wallClock() > noticeUntil) element("notice").textContent = "";
}

const COMMANDS = {
  pause: () => (state.paused = !state.paused),
  step() {
    state.paused = true;
    playback.frame();
    clock = playback.course.time;
  },
  slower: () => (state.speed = Math.max(0, state.speed - 1)),
  faster: () => (state.speed = Math.min(SPEEDS.length - 1, state.speed + 1)),
  next: () => send({ type: "skip", number: show.number }),
  free: () => send({ type: "free", free: !state.free }),
  save: () => send({ type: "save", step: show.step, network: playback.leader.network }),
  boxes: () => (state.boxes = !state.boxes),
  restart: begin,
  crash() {
    const next = show.crashes.find((time) => time - BEFORE_CRASH_MS > playback.course.time) ?? show.crashes[0];
    seek(next - BEFORE_CRASH_MS);
    Object.assign(state, { speed: NORMAL_SPEED - 1, paused: false });
  },
  join() {
    Object.assign(state, { joined: !state.joined, speed: NORMAL_SPEED, paused: false });
    if (state.joined) notify("Space or ↑ jumps, ↓ ducks.");
    begin();
  },
};

const SHORTCUTS = {
  p: "pause",
  " ": "pause",
  ".": "step",
  "-": "slower",
  "+": "faster",
  "=": "faster",
  n: "next",
  f: "free",
  s: "save",
  b: "boxes",
  r: "restart",
  c: "crash",
  j: "join",
};

function onKey(event) {
  if (playback === null || event.ctrlKey || event.metaKey || event.altKey) return;
  const fresh = event.type === "keydown" && !event.repeat;
  if (playback.person !== null && keyboard.hear(event)) {
    event.preventDefault();
    if (fresh && show.mode === "record" && state.paused) [state.paused, noticeUntil] = [false, 0];
    return;
  }
  const control = element(SHORTCUTS[event.key.toLowerCase()]);
  if (control === null || control.hidden) return;
  event.preventDefault();
  if (fresh || (event.type === "keydown" && control.id === "step")) control.click();
}

ready.then(() => {
  socket = openSocket("socket");
  socket.onmessage = receive;
  socket.onclose = () => notify("dinolab has finished. You can close this window.", Infinity);
  for (const [id, command] of Object.entries(COMMANDS)) element(id).onclick = () => playback !== null && command();
  element("scrubber").oninput = ({ target }) => seek(Number(target.value));
  for (const type of ["keydown", "keyup"]) window.addEventListener(type, onKey, true);
  everyFrame(tick);
});
