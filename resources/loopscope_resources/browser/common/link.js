// The line to Loopscope. Its other end is hosts/browser/page.py.

const SEND = "__loopscopeSend";
const RECEIVE = "__loopscopeReceive";

// Taken before the page runs, which may replace them.
const { stringify } = JSON;
/** @type {((text: string) => void) | undefined} */
const binding = Reflect.get(globalThis, SEND);
Reflect.deleteProperty(globalThis, SEND);

/** @param {unknown} message */
export function send(message) {
  binding?.(stringify(message));
}

/**
 * Takes what `Document.ask` sends. What the handler returns, or resolves to, is the answer.
 * @param {(command: any) => unknown} handler
 */
export function onCommand(handler) {
  Object.defineProperty(globalThis, RECEIVE, { value: handler });
}
