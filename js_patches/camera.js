// Pictures of games for Python: small grey ones as observations, and full-size ones to look at.
const { drawCourse, drawDino, drawScore } = dinolab;

// Every picture covers the same stretch, whatever the canvas width of its course.
const WIDTH = 600;
const HEIGHT = 150;

class Camera {
  constructor(width, height) {
    this.width = width;
    this.height = height;
    this.context = new OffscreenCanvas(width, height).getContext("2d", { alpha: false, willReadFrequently: true });
    this.context.scale(width / WIDTH, height / HEIGHT);
    this.context.imageSmoothingQuality = "medium";
    this.context.fillStyle = "#fff";
  }

  /** Write one byte a pixel. The game's artwork is grey, so one channel holds all of it. */
  shoot(target, at, flock, withScore) {
    const { context } = this;
    const { course, dinos } = flock;
    context.fillRect(0, 0, WIDTH, HEIGHT);
    drawCourse(context, course);
    if (course.width < WIDTH) context.fillRect(course.width, 0, WIDTH, HEIGHT);
    drawDino(context, dinos[0], course.time);
    if (withScore) drawScore(context, WIDTH, Math.min(course.score, flock.cap));
    const { data } = context.getImageData(0, 0, this.width, this.height);
    for (let from = 0; from < data.length; from += 4) target[at++] = data[from];
  }
}

Object.assign(dinolab, { Camera, WIDTH, HEIGHT });
