// What the page and Python must agree on. Both read it from constants.json.
import shared from "./constants.json" with { type: "json" };

/** The three actions, and what else a step may tell a game: to start a new course, or to stand still. */
export const CODES = shared.codes;
export const { idle: IDLE, jump: JUMP, duck: DUCK, restart: RESTART } = CODES;
export const { running: RUNNING, crashed: CRASHED, capped: CAPPED } = shared.states;
export const OUTCOME_FIELDS = shared.outcome;
export const OBSTACLE_TYPES = Object.keys(shared.obstacles);
/** Every picture covers the same stretch, whatever the canvas width of its course. */
export const { width: WIDTH, height: HEIGHT } = shared.picture;
/** The part of the canvas that the `silhouette` observation covers, from its left edge, and how it is divided. */
export const SILHOUETTE = shared.silhouette;
/** What a course with real timing draws from, unless `hertz` is set. */
export const DISPLAY_RATES = shared.display_rates;
export const LARGEST_INPUT = shared.largest_input;
export const PALETTE = shared.palette;
