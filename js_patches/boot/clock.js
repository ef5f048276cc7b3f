// Stops the game's clock: it gets no animation frames, and time stands at zero.
export const wallClock = performance.now.bind(performance);
export const nextAnimationFrame = window.requestAnimationFrame.bind(window);

// Long work is answered in slices of this length, so that Python can hand it on or give it up.
export const SLICE_MS = 200;

performance.now = () => 0;
window.requestAnimationFrame = () => 1;
window.cancelAnimationFrame = () => {};

/** Run the game's own loop once. Counting up to zero keeps `elapsed` exact to its last bit. */
export function tick(runner, elapsed) {
  runner.time = -elapsed;
  runner.update();
}
