// Stops the game's clock: it gets no animation frames, and time stands at zero.
dinolab.wallClock = performance.now.bind(performance);
dinolab.nextAnimationFrame = window.requestAnimationFrame.bind(window);

performance.now = () => 0;
window.requestAnimationFrame = () => 1;
window.cancelAnimationFrame = () => {};

/** Run the game's own loop once. Counting up to zero keeps `elapsed` exact to its last bit. */
dinolab.tick = (runner, elapsed) => {
  runner.time = -elapsed;
  runner.update();
};
