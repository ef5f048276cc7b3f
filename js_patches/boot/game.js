// Reaches the game's classes through its live objects, so a minified build works too,
// and routes its Math.random to the seeded streams.
import "./clock.js";
import { Stream } from "./random.js";

/** Stands in for the canvas context of every game object. It draws only while it has a target. */
class Pen {
  target = null;
  globalAlpha = 1;

  drawImage(image, sourceX, sourceY, sourceWidth, sourceHeight, x, y, width, height) {
    const target = this.target;
    if (target === null) return;
    target.globalAlpha = this.globalAlpha;
    target.drawImage(image, sourceX, sourceY, sourceWidth, sourceHeight, x, y, width, height);
  }

  save() {
    this.target?.save();
  }

  restore() {
    this.target?.restore();
    this.globalAlpha = 1;
  }

  translate(x, y) {
    this.target?.translate(x, y);
  }

  clearRect() {}
}

const pen = new Pen();
const canvas = { getContext: () => pen };

const unseeded = Math.random;
let stream = null;
Math.random = () => (stream === null ? unseeded() : stream.next());

function drawingFrom(source, work) {
  const outer = stream;
  stream = source;
  const result = work();
  stream = outer;
  return result;
}

export const game = {
  pen,
  drawingFrom,
  runner: null,
  stock: null,

  newTrex() {
    const { runner } = game;
    return new runner.tRex.constructor(canvas, runner.spriteDef.tRex, runner);
  },

  newMeter(width) {
    const { runner } = game;
    return new runner.distanceMeter.constructor(canvas, runner.spriteDef.textSprite, width, runner);
  },

  newHorizon(course, width) {
    const { runner } = game;
    const dimensions = { width, height: runner.dimensions.height };
    const scenery = new Stream(course, "scenery");
    const Horizon = runner.horizon.constructor;
    const horizon = drawingFrom(
      scenery,
      () => new Horizon(canvas, runner.spriteDef, dimensions, runner.config.gapCoefficient, runner),
    );
    horizon.streams = { scenery, obstacles: new Stream(course, "obstacles") };
    horizon.gapDraws = 1;
    return horizon;
  },

  /** The number that the game shows for a distance run. */
  score(distance) {
    return game.runner.distanceMeter.getActualDistance(Math.ceil(distance));
  },
};

/** The game's objects draw themselves whenever they move. This spares them working out what nobody would see. */
function drawOnlyForViewers(object) {
  const prototype = Object.getPrototypeOf(object);
  const { draw } = prototype;
  prototype.draw = function (x, y) {
    if (pen.target !== null) draw.call(this, x, y);
  };
}

function takeOver(runner) {
  game.runner = runner;
  game.stock = { ...runner.config };
  const horizons = Object.getPrototypeOf(runner.horizon);
  const { addNewObstacle } = horizons;
  horizons.addNewObstacle = function (speed) {
    // The game calls this again, from inside, when it rejects the type that it drew.
    if (stream === this.streams.obstacles) return addNewObstacle.call(this, speed);
    drawingFrom(this.streams.obstacles, () => {
      addNewObstacle.call(this, speed);
      // A stress course keeps the tightest of several gaps, each one that the game could have made.
      const added = this.obstacles.at(-1);
      for (let draw = 1; draw < this.gapDraws; draw++) {
        added.gap = Math.min(added.gap, added.getGap(added.gapCoefficient, speed));
      }
    });
  };
  const sample = game.newHorizon(0, runner.dimensions.width);
  sample.addNewObstacle(game.stock.speed);
  [runner.tRex, ...sample.obstacles].forEach(drawOnlyForViewers);
  for (const id of ["content", "offline-resources"]) document.getElementById(id).style.display = "none";
  for (const style of document.querySelectorAll("style:not([data-dinolab])")) style.remove();
}

/** Resolves once the game has loaded and been taken over. */
export const ready = window.dinolab.ready.then(() => takeOver(Runner.getInstance()));
