// Engines of which little needs to be known.

import { onPixiApplication, onPixiTicker } from "../../engines/find.js";
import { log } from "../log.js";
import { whileStopped } from "./stops.js";

export function installOthers() {
  onPixiApplication(() => log.engines.add("pixi"));
  onPixiTicker((ticker) => whileStopped(ticker, () => ({ _minElapsedMS: 0 })));
  // three.js announces itself to its browser extension, if it finds one.
  const extension = new EventTarget();
  extension.addEventListener("observe", () => log.engines.add("three.js"));
  Reflect.set(globalThis, "__THREE_DEVTOOLS__", extension);
}
