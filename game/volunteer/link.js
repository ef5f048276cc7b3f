// Keeps a socket to the host open until it is told to stop. A hidden tab may be frozen, and networks come and go.
import { openSocket } from "../../js_patches/requests/socket.js";

// The host speaks every second.
const SILENCE_MS = 8000;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 4000;

/** A socket never says why it failed, but the page's own address does. */
async function linkIsRefused() {
  const response = await fetch(location.href, { signal: AbortSignal.timeout(SILENCE_MS) }).catch(() => null);
  response?.body?.cancel();
  return response?.status === 403;
}

export class Link {
  #socket = null;
  #timer = null;
  #failures = 0;
  #stopped = false;

  /** `answer(request, wanted)` gives the reply. `lost(times)` and `refused()` are told of trouble. */
  constructor({ answer, lost, refused }) {
    Object.assign(this, { answer, lost, refused });
    this.#connect();
  }

  stop() {
    this.#stopped = true;
    this.#hangUp();
  }

  #after(milliseconds, then) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(then, milliseconds);
  }

  #connect() {
    const socket = (this.#socket = openSocket("socket"));
    const wanted = () => socket.readyState === WebSocket.OPEN;
    const lose = () => this.#lose();
    this.#after(SILENCE_MS, lose);
    socket.onclose = lose;
    socket.onmessage = async ({ data }) => {
      this.#after(SILENCE_MS, lose);
      this.#failures = 0;
      const reply = await this.answer(JSON.parse(data), wanted);
      if (reply && wanted()) socket.send(JSON.stringify(reply));
    };
  }

  #hangUp() {
    clearTimeout(this.#timer);
    this.#socket.onclose = this.#socket.onmessage = null;
    this.#socket.close();
  }

  async #lose() {
    this.#hangUp();
    this.lost(++this.#failures);
    const refused = this.#failures > 1 && (await linkIsRefused());
    if (this.#stopped) return;
    if (refused) return this.refused();
    this.#after(Math.min(FIRST_RETRY_MS * 2 ** (this.#failures - 1), LONGEST_RETRY_MS), () => this.#connect());
  }
}
