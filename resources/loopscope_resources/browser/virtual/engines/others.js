// Engines of which little needs to be known.

import { onField, wrap } from "../../common/wrap.js";
import { onPixiApplication, onPixiTicker } from "../../engines/find.js";
import { log } from "../log.js";
import { callers } from "../sites.js";
import { Statement } from "../watch/tracks.js";
import { noteBodies } from "./bodies.js";
import { whileStopped } from "./stops.js";

const EXCALIBUR_STEP =
  "Excalibur adds a whole frame's acceleration before it moves an actor, so a jump is lower when frames are long. Give it a fixed step: new ex.Engine({ fixedUpdateFps: 60 })";

/** @param {any} engine */
function followExcalibur(engine) {
  log.engines.add("excalibur");
  const statement = new Statement({ name: "actors", frames: callers(), fault: EXCALIBUR_STEP });
  wrap(engine, "_update", (update) => (ms) => {
    update.call(engine, ms);
    if (!statement.run()) return;
    statement.follow(engine)?.count(ms / 1000, "clock");
    noteBodies(statement, engine.currentScene?.actors ?? []);
  });
}

export function installOthers() {
  onPixiApplication(() => log.engines.add("pixi"));
  onPixiTicker((ticker) => whileStopped(ticker, () => ({ _minElapsedMS: 0 })));
  // Excalibur and three.js announce themselves to their browser extensions.
  onField("___EXCALIBUR_DEVTOOL", (page) => followExcalibur(page.___EXCALIBUR_DEVTOOL));
  const extension = new EventTarget();
  extension.addEventListener("observe", () => log.engines.add("three.js"));
  Reflect.set(globalThis, "__THREE_DEVTOOLS__", extension);
}
