// p5 skips frames to keep to its frame rate, and counts the others for the sketch.

import { onField } from "../../common/wrap.js";
import { log } from "../log.js";
import { whileStopped } from "./stops.js";

/** @type {any[]} */
const sketches = [];

/** @param {unknown} count */
export function isP5FrameCount(count) {
  return sketches.some((sketch) => sketch.frameCount === count);
}

export function installP5() {
  onField("_setupDone", (sketch) => {
    sketches.push(sketch);
    log.engines.add("p5");
    whileStopped(sketch, () => ({ _targetFrameRate: Infinity }));
  });
}
