// Finds the places that a player might click: elements, an engine's buttons, and labels on a canvas.

import { wrap } from "../common/wrap.js";
import { phaserButtons } from "./engines/phaser.js";
import { area, isStart, leavesGame, visibleCanvases } from "./input.js";
import { log } from "./log.js";

const SEARCH_GAP_MS = 250;
const MOST_BUTTONS = 24;
const MOST_OF_A_KIND = 8; // in one search
const NEAR = 12; // pixels within which two buttons are one
const CLICKS = /^(click|mousedown|mouseup|pointerdown|pointerup)$/;
const BUTTONS = "button, input[type=button], input[type=submit], a[href], [onclick], [role=button]";
const LABEL = /^(?=.*\p{L}{2})[^:]{2,30}$/u;
const SMALLEST_PICTURE = 24; // pixels

/** @typedef {{ x: number, y: number, label?: string }} Spot In window pixels. */

/** @type {(Spot & { time: number })[]} */
export const buttons = [];
/** @type {Set<Element>} */
const listening = new Set();
/** @type {Spot[]} */
let labels = [];
/** @type {Spot[]} */
let pictures = [];
/** @type {Spot[]} */
let earlierPictures = [];
let hearsClicks = false;
let nextSearch = 0;

/** @param {Element} element */
function middle(element) {
  const { left, top, width, height } = element.getBoundingClientRect();
  const label = element.textContent || element.getAttribute("value") || "";
  return { x: left + width / 2, y: top + height / 2, label };
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {{ x: number, y: number }} point In the canvas's own pixels.
 */
function inWindow(canvas, { x, y }) {
  const { left, top, width, height } = canvas.getBoundingClientRect();
  return { x: left + (x * width) / canvas.width, y: top + (y * height) / canvas.height };
}

/** @type {(a: Spot, b: Spot, reach: number) => boolean} */
const isNear = (a, b, reach) => Math.hypot(a.x - b.x, a.y - b.y) <= reach;

function elements() {
  for (const element of listening) if (!element.isConnected) listening.delete(element);
  const handled = [...document.querySelectorAll("[id], [class]")].filter((each) =>
    Reflect.get(each, "onclick"),
  );
  const all = new Set([...document.querySelectorAll(BUTTONS), ...listening, ...handled]);
  return [...all].filter((each) => !leavesGame(each) && area(each)).map(middle);
}

/** Call it at the end of each frame. */
export function searchForButtons() {
  if (log.time < nextSearch) return;
  nextSearch = buttons.length < MOST_BUTTONS ? log.time + SEARCH_GAP_MS : Infinity;
  const still = pictures.filter((each) => earlierPictures.some((other) => isNear(each, other, 0)));
  const [canvas] = visibleCanvases();
  const isClickable = hearsClicks || canvas?.onmousedown || canvas?.onclick || window.onclick;
  const drawn = canvas && isClickable ? [labels, [middle(canvas)], still.reverse()] : [];
  const engine = phaserButtons().map(({ canvas, ...point }) => inWindow(canvas, point));
  for (const spots of [elements(), engine, ...drawn]) {
    const rank = (/** @type {Spot} */ spot) => Number(!isStart(spot.label ?? ""));
    for (const spot of spots.sort((a, b) => rank(a) - rank(b)).slice(0, MOST_OF_A_KIND)) {
      const isInSight = spot.x >= 0 && spot.y >= 0 && spot.x < innerWidth && spot.y < innerHeight;
      if (isInSight && !buttons.some((each) => isNear(each, spot, NEAR))) {
        buttons.push({ time: log.time / 1000, x: Math.round(spot.x), y: Math.round(spot.y) });
      }
    }
  }
  [labels, pictures, earlierPictures] = [[], [], pictures];
}

/**
 * Notes where a method draws, in the frames that end with a search.
 * @param {string} method
 * @param {() => Spot[]} list
 * @param {(context: CanvasRenderingContext2D, args: any[]) => Spot | undefined} find
 */
function watchDrawing(method, list, find) {
  wrap(CanvasRenderingContext2D.prototype, method, (original) => {
    return function (...args) {
      const isWanted = log.time >= nextSearch && list().length < 10 * MOST_OF_A_KIND;
      const spot = isWanted && this.canvas.isConnected ? find(this, args) : undefined;
      if (spot)
        list().push({
          ...spot,
          ...inWindow(this.canvas, this.getTransform().transformPoint(spot)),
        });
      return original.apply(this, args);
    };
  });
}

/** @type {(context: CanvasRenderingContext2D, args: any[]) => Spot | undefined} */
function labelDrawn(context, [text, x, y]) {
  const label = String(text);
  if (!LABEL.test(label)) return undefined;
  const size = context.measureText(label);
  return {
    x: Number(x) + (size.actualBoundingBoxRight - size.actualBoundingBoxLeft) / 2,
    y: Number(y) + (size.actualBoundingBoxDescent - size.actualBoundingBoxAscent) / 2,
    label,
  };
}

/** @type {(context: CanvasRenderingContext2D, args: any[]) => Spot | undefined} */
function pictureDrawn({ canvas }, [image, ...numbers]) {
  const [x, y, width = image?.width, height = image?.height] = numbers.slice(-4).map(Number);
  const fits = Math.min(width, height) >= SMALLEST_PICTURE && width < canvas.width;
  return fits ? { x: x + width / 2, y: y + height / 2 } : undefined;
}

export function installButtons() {
  wrap(EventTarget.prototype, "addEventListener", (original) => {
    return function (type, ...rest) {
      if (CLICKS.test(type)) {
        const isWhole = !(this instanceof Element) || this.matches("canvas, body, html");
        if (isWhole) hearsClicks = true;
        else listening.add(this);
      }
      return original.call(this, type, ...rest);
    };
  });
  watchDrawing("fillText", () => labels, labelDrawn);
  watchDrawing("drawImage", () => pictures, pictureDrawn);
}
