// Lets an agent in Python steer the untouched game. It is asked after one frame, and must answer before the next.
import { WIDTH, HEIGHT } from "../boot/constants.js";

const REPORT_MS = 250;
const HEADER_BYTES = 8;
// The score and the high score stand in the top right corner, and are no part of an observation.
const METER = { width: 200, height: 24 };

/** The game's canvas as full-size grey bytes. Night and dark mode are styles of the page, so they are not in it. */
class CanvasReader {
  constructor() {
    this.context = new OffscreenCanvas(WIDTH, HEIGHT).getContext("2d", { alpha: false, willReadFrequently: true });
    this.context.fillStyle = "#fff";
    this.grey = new Uint8Array(WIDTH * HEIGHT);
  }

  read({ canvas, dimensions }) {
    const { context, grey } = this;
    context.fillRect(0, 0, WIDTH, HEIGHT);
    context.drawImage(canvas, 0, 0, dimensions.width, dimensions.height);
    context.fillRect(dimensions.width - METER.width, 0, METER.width, METER.height);
    const { data } = context.getImageData(0, 0, WIDTH, HEIGHT);
    for (let index = 0; index < grey.length; index++) grey[index] = data[4 * index];
    return grey;
  }
}

export class PythonLink {
  constructor(address, pixels, standing, onAnswer) {
    this.standing = standing;
    this.reader = pixels ? new CanvasReader() : null;
    this.pilot = null;
    this.episode = -1;
    // The pilot whose question is open, and whether a frame has gone by since.
    this.waiting = null;
    this.overdue = false;
    this.decisions = this.late = this.reportedAt = 0;
    this.isOpen = false;
    this.socket = new WebSocket(address);
    this.socket.onmessage = ({ data }) => {
      // The first message is a greeting.
      if (this.isOpen) this.hear(Number(data));
      this.isOpen = true;
      onAnswer();
    };
  }

  /** Call once after each display frame. The keys stay as they are until an answer comes. */
  steer(pilot, hertz) {
    if (pilot !== this.pilot) [this.pilot, this.episode] = [pilot, this.episode + 1];
    if (this.waiting !== null && !this.overdue) [this.overdue, this.late] = [true, this.late + 1];
    const frame = pilot.frames;
    if (!pilot.isDue() || this.waiting !== null) return pilot.workKeys();
    const seen = this.reader?.read(pilot.runner) ?? new Uint8Array(Float32Array.from(pilot.observe(hertz)).buffer);
    const message = new Uint8Array(HEADER_BYTES + seen.length);
    new Uint32Array(message.buffer, 0, 2).set([this.episode, frame]);
    message.set(seen, HEADER_BYTES);
    this.socket.send(message);
    this.waiting = pilot;
    this.decisions++;
  }

  hear(action) {
    const pilot = this.waiting;
    [this.waiting, this.overdue] = [null, false];
    if (pilot !== this.pilot || pilot.runner.crashed) return;
    pilot.dino.chosen = action;
    pilot.workKeys();
  }

  /** Python is too busy to ask for the scores through WebDriver. */
  report(now) {
    if (!this.isOpen || now < this.reportedAt + REPORT_MS) return;
    this.reportedAt = now;
    this.socket.send(JSON.stringify(this.standing()));
  }
}
