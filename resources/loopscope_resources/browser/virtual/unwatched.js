// Runs first where nothing is recorded: in a worker, and in a page that the user plays.

import { goOffline } from "./offline.js";
import { installRecorder } from "./watch/calls.js";

/** @param {{ network: boolean }} options */
export function start({ network }) {
  installRecorder([]);
  if (!network) goOffline(() => {});
}
