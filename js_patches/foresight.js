// One game for Python to step, which answers with every future a few decisions deep.
// A round trip costs far more than a frame, so Python walks that tree and asks once for several steps.
const { Games, Flock, RESTART, saveFlock, restoreFlock } = dinolab;

class Foresight extends Games {
  constructor(request) {
    super(request);
    // Row 0 is the present; the futures of row r are the rows 3r + 1 to 3r + 3.
    this.resize((3 ** (request.tree_depth + 1) - 1) / 2);
    this.depth = request.tree_depth;
    this.scouted = null;
  }

  /** The message is a restart and its course, or else the actions taken since the last answer. */
  step(message) {
    const codes = new Uint8Array(message, 1);
    if (codes[0] === RESTART) {
      this.flocks[0] = this.newFlock(0, new DataView(message).getFloat64(2, true));
    } else {
      for (const action of codes) {
        this.flocks[0].dinos[0].chosen = action;
        this.flocks[0].step();
      }
    }
    return this.reportAll();
  }

  /** A flock with a dino for each sequence of actions, all in the state of the real one. */
  scouts(flock) {
    if (this.scouted !== flock || this.scoutFlock.course.updates > flock.course.updates) {
      this.scoutFlock = new Flock(this.game, flock.course.number, this.cap, Array(3 ** this.depth).fill(null));
      this.scouted = flock;
    }
    restoreFlock(this.scoutFlock, saveFlock(flock, null));
    return this.scoutFlock;
  }

  reportAll() {
    const [flock] = this.flocks;
    this.report(0, flock, flock.dinos[0]);
    const scouts = this.scouts(flock);
    const { dinos } = scouts;
    for (let stride = dinos.length / 3, row = 1; stride >= 1; stride /= 3) {
      for (let place = 0; place < dinos.length; place++) dinos[place].chosen = Math.floor(place / stride) % 3;
      if (scouts.living.length > 0) scouts.step();
      for (let place = 0; place < dinos.length; place += stride) this.report(row++, scouts, dinos[place]);
    }
    return this.reply;
  }
}

dinolab.Foresight = Foresight;
