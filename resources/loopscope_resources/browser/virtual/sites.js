// Where in the page's code a call came from.

/** @typedef {[url: string, line: number, column: number]} Frame Both count from 0. */

const DEPTH = 16; // enough to get out of an engine and into the game
/** @type {any} */
const V8Error = Error;

/** The frames of the calls that are under way, the innermost first. */
export function callers() {
  const { stackTraceLimit } = V8Error;
  V8Error.stackTraceLimit = DEPTH;
  const error = new Error();
  V8Error.stackTraceLimit = stackTraceLimit;
  return thrownAt(error);
}

/**
 * The frames in the stack of something that was thrown.
 * @param {any} error
 * @returns {Frame[]}
 */
export function thrownAt(error) {
  return [...String(error?.stack).matchAll(/(https?:\/\/\S+?):(\d+):(\d+)\)?$/gm)].map(
    ([, url, line, column]) => [url, Number(line) - 1, Number(column) - 1],
  );
}
