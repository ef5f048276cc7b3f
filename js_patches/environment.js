// Runs before the game, which reads these facts about the browser once, as it loads.
// Left alone, they would change its sprites, mirror it, or remove a pterodactyl height.
dinolab.pixelRatio = window.devicePixelRatio;
Object.defineProperty(window, "devicePixelRatio", { value: 1 });
Object.defineProperty(navigator, "userAgent", { value: "dinolab" });
document.documentElement.dir = "ltr";

// The game pauses on a resize.
window.addEventListener("resize", (event) => event.stopImmediatePropagation());
