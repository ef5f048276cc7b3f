"""Lets a policy play chrome://dino on a display that this machine does not have."""

import argparse
import time

import dinolab
from dinolab.browser.chrome.options import BrowserOptions
from dinolab.browser.display.untouched import untouched_game

# A headless browser's frames come at 60 Hz. This hands them out at another rate, and touches nothing else.
DRIVE_FRAMES = """
const period = 1000 / arguments[0];
const cancel = cancelAnimationFrame;
let waiting = new Map();
let id = 1e9;
window.requestAnimationFrame = (callback) => waiting.set(++id, callback) && id;
window.cancelAnimationFrame = (each) => waiting.delete(each) || cancel(each);
(async () => {
  for (;;) {
    const due = (Math.floor(performance.now() / period) + 1) * period;
    await scheduler.postTask(() => {}, { delay: Math.max(0, due - performance.now() - 1) });
    while (performance.now() < due);
    const callbacks = waiting;
    waiting = new Map();
    for (const callback of callbacks.values()) callback(due);
  }
})();
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("policy")
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--hertz", type=float)
    parser.add_argument("--dark", action="store_true")
    parser.add_argument("--pixel-ratio", type=float, default=1)
    own = parser.parse_args()
    # Drawing a large window in software would cost more than the game.
    flags = [
        "--window-size=700,400",
        f"--force-device-scale-factor={own.pixel_ratio}",
        *["--force-dark-mode"] * own.dark,
    ]
    with untouched_game(BrowserOptions(), dinolab.load(own.policy), headless=True, flags=flags) as game:
        if own.hertz:
            game.chrome.run(DRIVE_FRAMES, own.hertz)
        started = time.monotonic()
        standing = game.play_for(60 * own.minutes)
        rate = standing.frames / (time.monotonic() - started)
        dark, ratio = game.chrome.run("return [Runner.getInstance().isDarkMode, devicePixelRatio]")
    print(f"{rate:.0f} frames a second, {dark=}, {ratio=}: score {standing.current}, crashes at {standing.finished}")


if __name__ == "__main__":
    main()
