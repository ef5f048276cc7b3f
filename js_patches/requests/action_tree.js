// One game for Python to step, which answers with the result of every sequence of a few actions.
// A round trip costs far more than a frame, so Python walks that tree and asks once for several steps.
import { RESTART } from "../boot/constants.js";
import { lookAhead, restore } from "../sim/state.js";
import { Games } from "./games.js";

export class ActionTree extends Games {
  /** The flock has a dino for each sequence. Between looks ahead, only the first plays. */
  constructor(request) {
    super(request, 3 ** request.depth);
    // Row 0 is the present; the children of row r are the rows 3r + 1 to 3r + 3.
    this.resize((3 ** (request.depth + 1) - 1) / 2);
  }

  start(index, course, network) {
    const flock = super.start(index, course, network);
    flock.living = [flock.dinos[0]];
    return flock;
  }

  /** The bytes are a restart and its course, or else the actions taken since the last answer. */
  step(bytes) {
    if (bytes[0] === RESTART) this.start(0, new DataView(bytes.buffer).getFloat64(bytes.byteOffset + 1, true), null);
    else for (const action of bytes) this.flocks[0].follow(action);
    return this.reportAll();
  }

  reportAll() {
    const [flock] = this.flocks;
    const { dinos } = flock;
    this.report(0, 0, dinos[0]);
    lookAhead(flock, (state) => {
      restore(flock, state);
      for (let stride = dinos.length / 3, row = 1; stride >= 1; stride /= 3) {
        for (let place = 0; place < dinos.length; place++) dinos[place].chosen = Math.floor(place / stride) % 3;
        if (flock.living.length > 0) flock.step();
        for (let place = 0; place < dinos.length; place += stride) this.report(row++, 0, dinos[place]);
      }
    });
    return this.reply;
  }
}
