// A canvas that is veiled on each frame, and not cleared, leaves trails that fade by the frame.

import { log } from "../log.js";
import { callers } from "../sites.js";
import { Statement } from "./tracks.js";

const RGBA = /^rgba\(.*, ([\d.]+)\)$/; // as a canvas gives back any colour that is not opaque

/** @type {WeakMap<object, { frame: number, statement?: Statement }>} */
const contexts = new WeakMap();

/** @type {(context: any, method: string, args: any[]) => void} */
export function noteDraw(context, method, args) {
  let seen = contexts.get(context);
  if (!seen) contexts.set(context, (seen = { frame: 0 }));
  if (seen.frame === log.frame) return;
  seen.frame = log.frame;
  const [x, y, width, height] = args;
  const { canvas, fillStyle, globalAlpha } = context;
  if (method !== "fillRect" || x > 0 || y > 0) return;
  if (width < Math.min(canvas.width, canvas.clientWidth)) return;
  if (height < Math.min(canvas.height, canvas.clientHeight)) return;
  const alpha = globalAlpha * Number(RGBA.exec(fillStyle)?.[1] ?? 1);
  if (!(alpha > 0 && alpha < 1)) return;
  seen.statement ??= new Statement({ name: "fade", frames: callers(), fault: "" });
  seen.statement.run();
  seen.statement.follow(context)?.count(-Math.log(1 - alpha), "state", "alpha");
}
