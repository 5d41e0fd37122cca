// Notices what the page shows, and skips its draw calls, which makes a run several times faster.

import { wrap } from "../common/wrap.js";
import { log } from "./log.js";
import { noteDraw } from "./watch/fades.js";

const FLAT_DRAWS =
  "fill stroke fillRect strokeRect clearRect fillText strokeText drawImage putImageData";
const WEBGL_DRAWS =
  "clear drawArrays drawElements drawRangeElements drawArraysInstanced drawElementsInstanced";
const SHOWN_ATTRIBUTES = ["style", "transform", "x", "y", "cx", "cy"];

export const painting = {
  /** Paint everything: the game reads its own pixels back, or pictures are wanted. */
  flat: false,
  webgl: false,
  /** When the game last read pixels that were not painted. The run must then be made again. */
  missedAt: -1,
};
/** @type {WeakSet<object>} Canvases that lack some of what was drawn on them. */
const incomplete = new WeakSet();

/** @type {(owner: any, name: string) => void} */
function watchReads(owner, name) {
  wrap(owner, name, (original) => {
    return function (...args) {
      if (incomplete.has(this.canvas ?? this)) painting.missedAt = log.time;
      return original.apply(this, args);
    };
  });
}

/** @type {(owner: any, names: string, paints: (canvas: any) => boolean) => void} */
function watchDraws(owner, names, paints) {
  for (const name of names.split(" ")) {
    wrap(owner, name, (original) => {
      return function (...args) {
        const { canvas } = this;
        if (canvas.isConnected) {
          log.shown++;
          noteDraw(this, name, args);
        }
        const isPainted = paints(canvas);
        if (!isPainted || incomplete.has(args[0])) incomplete.add(canvas);
        if (isPainted) original.apply(this, args);
      };
    });
  }
}

/** The browser paints nothing that is this faint, and yet it can be clicked. */
export function hidePage() {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(":root { opacity: 0.0001 !important }");
  document.adoptedStyleSheets.push(sheet);
}

export function installPainting() {
  for (const { prototype } of [CanvasRenderingContext2D, OffscreenCanvasRenderingContext2D]) {
    // What is drawn while loading, or out of sight, is often kept to be used again.
    watchDraws(
      prototype,
      FLAT_DRAWS,
      (canvas) => painting.flat || !log.frame || !canvas.isConnected,
    );
    watchReads(prototype, "getImageData");
  }
  for (const { prototype } of [WebGLRenderingContext, WebGL2RenderingContext]) {
    watchDraws(prototype, WEBGL_DRAWS, () => painting.webgl);
    watchReads(prototype, "readPixels");
  }
  const observer = new MutationObserver(() => log.shown++);
  const options = { subtree: true, attributeFilter: SHOWN_ATTRIBUTES };
  addEventListener("load", () => observer.observe(document, options));
}
