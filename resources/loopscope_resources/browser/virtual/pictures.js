// Small pictures of the game.

import { visibleCanvases } from "./input.js";

const WIDTH = 240;
const { drawImage, fillRect } = CanvasRenderingContext2D.prototype; // before they are followed

/** @param {Element | null} element */
function backdrop(element) {
  for (; element; element = element.parentElement) {
    const color = getComputedStyle(element).backgroundColor;
    if (color !== "rgba(0, 0, 0, 0)") return color;
  }
  return "white";
}

/**
 * The largest canvas, with those that lie on it, as a JPEG in base64. Take it in the task that drew
 * them, or WebGL's will be blank. It is "" where only a screenshot will do.
 */
export function takePicture() {
  const [main] = visibleCanvases();
  if (!main) return "";
  const frame = main.getBoundingClientRect();
  const scale = WIDTH / frame.width;
  const small = document.createElement("canvas");
  [small.width, small.height] = [WIDTH, Math.min(Math.ceil(frame.height * scale), 2 * WIDTH)];
  const context = /** @type {CanvasRenderingContext2D} */ (small.getContext("2d"));
  context.fillStyle = backdrop(main);
  context.imageSmoothingQuality = "medium";
  fillRect.call(context, 0, 0, small.width, small.height);
  try {
    const shown = new Set(visibleCanvases());
    for (const canvas of [...document.querySelectorAll("canvas")].filter((each) =>
      shown.has(each),
    )) {
      const { left, top, width, height } = canvas.getBoundingClientRect();
      const place = [left - frame.left, top - frame.top, width, height].map((side) => side * scale);
      Reflect.apply(drawImage, context, [canvas, ...place]);
    }
    return small.toDataURL("image/jpeg", 0.8).split(",")[1];
  } catch {
    return ""; // it holds an image from another site
  }
}
