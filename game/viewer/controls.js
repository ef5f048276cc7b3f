// The buttons and keys. One table says where each is shown, when it can act, and what it does.
import { wallClock } from "../../js_patches/boot/clock.js";
import { element, format, setText } from "../shared/page.js";
import { isGameKey, keyboard } from "./person.js";
import { hasCrashed, SPEEDS } from "./player.js";

// A jump that comes just too late must not start the next race.
const RESTART_AFTER_MS = 500;

function describeControls(player, link, view) {
  const during =
    (...modes) =>
    () =>
      modes.includes(player.show.mode);
  const [watching, racing, playing] = [during("watch"), during("replay"), during("watch", "replay")];
  const live = () => !link.closed && !player.show.ending;
  const setting = (keys, name) => ({ keys, pressed: () => view[name], act: () => (view[name] = !view[name]) });
  const pace = (keys, name) => ({
    keys,
    shown: watching,
    enabled: live,
    pressed: () => link.news.pace === name,
    act: () => link.send({ type: "pace", pace: link.news.pace === name ? "story" : name }),
  });
  const slower = () => SPEEDS.findLast((speed) => speed < player.speed);
  const faster = () => SPEEDS.find((speed) => speed > player.speed);
  return {
    pause: {
      keys: "p ",
      enabled: () => playing() || live(),
      pressed: () => player.paused,
      act: () => (player.paused = !player.paused),
    },
    step: { keys: ".", shown: playing, enabled: () => !player.over, act: () => player.step() },
    slower: { keys: "-", shown: playing, enabled: slower, act: () => (player.speed = slower()) },
    faster: { keys: "+=", shown: playing, enabled: faster, act: () => (player.speed = faster()) },
    next: {
      keys: "n",
      shown: watching,
      enabled: live,
      act: () => link.send({ type: "skip", number: player.show.number }),
    },
    every: pace("e", "every"),
    free: pace("f", "free"),
    save: {
      keys: "s",
      shown: watching,
      enabled: () => !link.closed,
      act: () => link.send({ type: "save", step: player.show.step, network: player.subject.network }),
    },
    lines: { ...setting("i", "lines"), enabled: () => player.subject !== player.playback.person },
    boxes: setting("b", "boxes"),
    restart: { keys: "r", shown: () => racing() || Boolean(player.show.ending), act: () => player.restart() },
    crash: { keys: "c", shown: racing, enabled: () => player.show.crashes?.length, act: () => player.showCrash() },
    join: { keys: "j", shown: racing, pressed: () => player.joined, act: () => player.join(!player.joined) },
  };
}

export class Controls {
  #crashedAt = Infinity;

  constructor(player, link, view) {
    Object.assign(this, { player, link, table: Object.entries(describeControls(player, link, view)) });
    for (const [id, { act }] of this.table) {
      element(id).onclick = () => {
        act();
        this.refresh();
      };
    }
    element("scrubber").oninput = ({ target }) => player.seek(Number(target.value));
    window.addEventListener("keydown", (event) => this.onKey(event), true);
    // Space would click a focused button as it is released.
    window.addEventListener("keyup", (event) => this.isPlayed(event) && event.preventDefault(), true);
    // A person who has gone elsewhere is not standing still on purpose.
    window.addEventListener("blur", () => (player.paused ||= this.isPlaying));
  }

  get isPlaying() {
    return this.player.playback?.person?.dino.outcome === null;
  }

  isPlayed(event) {
    return Boolean(this.player.playback?.person) && isGameKey(event);
  }

  onKey(event) {
    if (this.player.show === null || event.ctrlKey || event.metaKey || event.altKey) return;
    if (this.isPlayed(event)) return this.onGameKey(event);
    if (event.key === " " && event.target instanceof HTMLButtonElement) return;
    const [id] = this.table.find(([, { keys }]) => [...keys].includes(event.key.toLowerCase())) ?? [];
    if (id === undefined || element(id).hidden) return;
    event.preventDefault();
    if (!event.repeat || id === "step") element(id).click();
  }

  onGameKey(event) {
    const { player, link } = this;
    event.preventDefault();
    if (player.show.mode === "record" && link.closed) return;
    if (player.joined && !event.repeat && wallClock() > this.#crashedAt + RESTART_AFTER_MS) {
      this.#crashedAt = Infinity;
      return player.join(true);
    }
    keyboard.press(event.code);
    if (!event.repeat && this.isPlaying) player.paused = false;
  }

  refresh() {
    const { show, playback, speed, hurry } = this.player;
    this.#crashedAt =
      playback.person && hasCrashed(playback.person) ? Math.min(this.#crashedAt, wallClock()) : Infinity;
    for (const [id, { shown, enabled, pressed }] of this.table) {
      Object.assign(element(id), { hidden: shown?.() === false, disabled: Boolean(enabled && !enabled()) });
      if (pressed) element(id).ariaPressed = pressed();
    }
    setText("every-label", `Every ${show.step_name}`);
    setText("speed", show.mode === "record" ? "" : speed === Infinity ? "max" : `${format(speed * hurry)}×`);
    const { time } = playback.course;
    Object.assign(element("scrubber"), {
      hidden: show.mode !== "replay",
      max: Math.max(show.length ?? 0, time),
      value: time,
    });
  }
}
