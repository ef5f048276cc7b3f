// Runs before the game, which reads these facts about the browser once, as it loads. Left alone, they would change
// its sprites, mirror it, or remove a pterodactyl height. A module would run too late, so this is a plain script.

/** The page's one global: what a plain script hands to the modules, and what WebDriver calls. */
window.dinolab = {
  pixelRatio: window.devicePixelRatio,
  ready: new Promise((loaded) => window.addEventListener("load", () => loaded())),
};

Object.defineProperty(window, "devicePixelRatio", { value: 1 });
Object.defineProperty(navigator, "userAgent", { value: "dinolab" });
document.documentElement.dir = "ltr";

// The game pauses on a resize.
window.addEventListener("resize", (event) => event.stopImmediatePropagation());
