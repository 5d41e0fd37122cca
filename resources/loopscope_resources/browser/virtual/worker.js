// Runs first in each of the page's workers.

import { goOffline } from "./offline.js";
import { installRecorder } from "./watch/calls.js";

/** @param {{ network: boolean }} options */
export function start({ network }) {
  installRecorder([]);
  if (!network) goOffline(() => {});
}
