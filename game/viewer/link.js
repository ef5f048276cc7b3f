// The page's side of the conversation with browser/display/viewer.py.
import { wallClock } from "../../js_patches/boot/clock.js";
import { openSocket } from "../../js_patches/requests/socket.js";

const NOTICE_MS = 5000;
const HEARTBEAT_MS = 400;

export class Link {
  closed = false;
  /** How the run stands, and what it waits for. */
  news = { curve: [], latest: null };
  #notice = { text: "", at: -Infinity };
  #beatAt = 0;

  constructor(onShow) {
    this.socket = openSocket("socket");
    this.socket.onclose = () => (this.closed = true);
    this.socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if (message.type === "news") this.news = message;
      if (message.type === "notice") this.#notice = { text: message.text, at: wallClock() };
      if (message.type !== "show") return;
      this.#notice.text = "";
      onShow(message);
    };
  }

  send(message) {
    if (this.socket.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(message));
  }

  /** Called for every frame drawn. A hidden page draws none, so nobody waits for it. */
  beat(now, paused) {
    if (now < this.#beatAt + HEARTBEAT_MS) return;
    this.#beatAt = now;
    this.send({ type: "seen", paused });
  }

  get lastNotice() {
    return this.#notice.text;
  }

  get freshNotice() {
    return wallClock() < this.#notice.at + NOTICE_MS ? this.#notice.text : "";
  }
}
