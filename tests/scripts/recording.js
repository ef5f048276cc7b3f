// Records untouched chrome://dino as it plays itself, and replays such a recording on the fast path.

function stateOf(trex, obstacles, speed, distance) {
  const things = obstacles.flatMap(({ xPos, yPos, width, gap }) => [xPos, yPos, width, gap]);
  return [speed, distance, trex.yPos, trex.jumpVelocity, ...things];
}

/** Two games, the first after loading and one after a restart. Each is played well, then at random until it crashes. */
export async function record(good, random, seconds) {
  const { Pilot } = await import("js_patches/player/pilot.js");
  const { eventKeys, sendKey } = await import("js_patches/player/controls.js");
  const runner = Runner.getInstance();
  const games = [];
  const intro = [];
  let held = 0;
  let game = null;

  document.addEventListener("keydown", ({ keyCode }) => (held = { 38: 1, 40: 2 }[keyCode] ?? 0), true);
  document.addEventListener("keyup", () => (held = 0), true);

  const { horizon, update } = runner;
  const { addNewObstacle } = horizon;
  const draw = Math.random;
  horizon.addNewObstacle = (speed) => {
    const outer = Math.random;
    Math.random = () => game.draws[game.draws.push(draw()) - 1];
    addNewObstacle.call(horizon, speed);
    Math.random = outer;
  };

  let elapsed = 0;
  const moveHorizon = horizon.update;
  horizon.update = (milliseconds, ...rest) => moveHorizon.call(horizon, (elapsed = milliseconds), ...rest);

  runner.update = () => {
    const { time, tRex, playingIntro, currentSpeed, distanceRan } = runner;
    if (game === null && runner.playing && runner.activated && !playingIntro) {
      const start = { x: tRex.xPos, width: runner.dimensions.width, speed: currentSpeed, distance: distanceRan };
      games.push((game = { ...start, history: [...horizon.obstacleHistory], draws: [], frames: [] }));
    }
    update.call(runner);
    if (playingIntro) intro.push(runner.time - time);
    if (game === null || game.crashed) return;
    const at = document.timeline.currentTime;
    if (game.frames.at(-1)?.at !== at) game.frames.push({ at, held, times: [] });
    const frame = game.frames.at(-1);
    frame.times.push(elapsed);
    frame.state = stateOf(tRex, horizon.obstacles, runner.currentSpeed, runner.distanceRan);
    game.crashed = runner.crashed;
  };

  const nextFrame = () => new Promise(requestAnimationFrame);
  const tap = (key) => ["keydown", "keyup"].forEach((type) => sendKey(type, key));
  const settings = { observation: "edges", decision_interval: 1, reaction_delay: 0 };
  for (const key of [38, 13]) {
    await new Promise((go) => setTimeout(go, 300));
    await nextFrame();
    game = null;
    tap(key);
    while (game === null || game.frames[0].at === document.timeline.currentTime) await nextFrame();
    const pilot = new Pilot(runner, settings, good, 0, eventKeys);
    const careless = new Pilot(runner, settings, random, games.length, eventKeys).dino.network;
    for (; !runner.crashed; await nextFrame()) {
      if (runner.runningTime > 1000 * seconds) pilot.dino.network = careless;
      pilot.steer(60);
    }
    pilot.dino.hold(0);
  }
  return { intro, games };
}

/** Each frame's state, whether the dino crashed, and the draws left over. */
export async function replay({ x, width, speed, distance, history, draws, frames }, isFirst) {
  const { game } = await import("js_patches/boot/game.js");
  const { Flock } = await import("js_patches/sim/flock.js");
  const settings = { timing: "exact", observation: "edges", decision_interval: 1, reaction_delay: 0 };
  const flock = new Flock(settings, 0, Infinity, [null]);
  const { course, dinos } = flock;
  const [dino] = dinos;
  const horizon = Object.assign(game.newHorizon(0, width), { obstacleHistory: history });
  horizon.streams.obstacles = { next: () => draws.shift() };
  Object.assign(course, { width, horizon, dinoX: x });
  dino.trex = course.newTrex();
  // The first game has been running since before its intro.
  if (isFirst) Object.assign(course, { speed, distance });
  const states = frames.map(({ held, times }) => {
    course.timing = { doubled: times.length === 2, next: () => times.shift() };
    dino.chosen = held;
    flock.frame();
    return stateOf(dino.trex, horizon.obstacles, course.speed, course.distance);
  });
  return { states, crashed: dino.outcome !== null, unusedDraws: draws.length };
}

export async function walkIn(times) {
  const course = await import("js_patches/sim/course.js");
  return course.walkIn({ doubled: false, next: () => times.shift() ?? 1000 / 60 });
}
