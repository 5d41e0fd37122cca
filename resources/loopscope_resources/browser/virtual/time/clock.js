// Puts the page's clocks, timers and animation frames on a time that moves only when we move it.

const EPOCH = Date.UTC(2024, 0, 15, 12);
const LOADED_AT = 100; // ms. No page starts at 0, and some loops take 0 for "not yet started".
const FREE_READS = 1000; // in one callback. More is a busy-wait, which must see the time pass.
const READ_MS = 0.01;
// The HTML standard delays a timer by at least 4 ms once it is nested five deep.
const FREE_NESTING = 5;
const NESTED_MS = 4;

/** @typedef {{ due: number, every: number | null, depth: number, callback: Function, args: unknown[] }} Timer */

export const real = {
  setTimeout: globalThis.setTimeout.bind(globalThis),
  clearTimeout: globalThis.clearTimeout.bind(globalThis),
  requestAnimationFrame: globalThis.requestAnimationFrame.bind(globalThis),
  now: performance.now.bind(performance),
};

export const clock = {
  now: LOADED_AT,
  /** The error in what the page reads, and the size of the steps in which it reads it. */
  noise: 0,
  grain: 0,
  /** WebKit's Low Power Mode lets nested timers fire only on multiples of this. */
  timerGrain: 0,
  /** @type {Map<number, Function>} */
  frames: new Map(),
  /** @type {Map<number, Timer>} */
  timers: new Map(),
};
let lastId = 0;
let lastRead = 0;
let reads = 0;
let depth = 0;
let frameTime = LOADED_AT;

/** The time as the page sees it, which never goes back. */
export function read() {
  if (++reads > FREE_READS) clock.now += READ_MS;
  const time = clock.now + clock.noise;
  lastRead = Math.max(lastRead, clock.grain ? Math.floor(time / clock.grain) * clock.grain : time);
  return lastRead;
}

/** The timestamp for the animation callbacks that are about to run. */
export function beginFrame() {
  reads = depth = 0;
  return (frameTime = read());
}

/**
 * The first timer that is due by `limit`, with the clock moved on to it.
 * @param {number} limit
 */
export function takeTimer(limit) {
  let firstId = 0;
  /** @type {Timer | undefined} */
  let first;
  for (const [id, timer] of clock.timers) {
    if (timer.due <= limit && (!first || timer.due < first.due)) [firstId, first] = [id, timer];
  }
  if (!first || clock.now > limit) return undefined;
  clock.now = Math.max(clock.now, first.due);
  reads = 0;
  depth = ++first.depth;
  if (first.every === null) clock.timers.delete(firstId);
  else {
    // An interval keeps its phase, and skips the turns that it has missed.
    const every = Math.max(first.every, depth > FREE_NESTING ? NESTED_MS : 1);
    first.due = aligned(first.due + every * (Math.floor((clock.now - first.due) / every) + 1));
  }
  return first;
}

/** @param {number} due */
function aligned(due) {
  const grain = depth > FREE_NESTING ? clock.timerGrain : 0;
  return grain ? Math.ceil(due / grain) * grain : due;
}

/**
 * @param {boolean} repeats
 * @returns {(handler: unknown, delay?: unknown, ...args: unknown[]) => number}
 */
function timerSetter(repeats) {
  return (handler, delay, ...args) => {
    const wait = Math.max(Number(delay) | 0, depth > FREE_NESTING ? NESTED_MS : 0);
    const callback = typeof handler === "function" ? handler : new Function(String(handler));
    const every = repeats ? wait : null;
    clock.timers.set(++lastId, { due: aligned(clock.now + wait), every, depth, callback, args });
    return lastId;
  };
}

export const setTimer = timerSetter(false);

function replaceDate() {
  const now = () => Math.floor(EPOCH + read());
  Date.now = now;
  globalThis.Date = Date.prototype.constructor = new Proxy(Date, {
    construct: (target, args, kind) =>
      Reflect.construct(target, args.length ? args : [now()], kind),
    apply: (target) => new target(now()).toString(),
  });
}

/**
 * @param {object} owner
 * @param {string} name
 * @param {(this: any) => unknown} get
 */
export function replaceGetter(owner, name, get) {
  Object.defineProperty(owner, name, { get, configurable: true });
}

export function installClock() {
  const clearTimer = (/** @type {unknown} */ id) => void clock.timers.delete(Number(id));
  const cancelFrame = (/** @type {number} */ id) => void clock.frames.delete(id);
  const requestFrame = (/** @type {Function} */ callback) => {
    clock.frames.set(++lastId, callback);
    return lastId;
  };
  Object.assign(globalThis, {
    setTimeout: setTimer,
    setInterval: timerSetter(true),
    clearTimeout: clearTimer,
    clearInterval: clearTimer,
    requestAnimationFrame: requestFrame,
    webkitRequestAnimationFrame: requestFrame,
    cancelAnimationFrame: cancelFrame,
    webkitCancelAnimationFrame: cancelFrame,
    requestIdleCallback: (/** @type {Function} */ callback) =>
      setTimer(callback, NESTED_MS, { didTimeout: false, timeRemaining: () => 1 }),
    cancelIdleCallback: clearTimer,
  });
  Performance.prototype.now = read;
  replaceDate();
  replaceGetter(Performance.prototype, "timeOrigin", () => EPOCH);
  replaceGetter(PerformanceTiming.prototype, "navigationStart", () => EPOCH);
  replaceGetter(AnimationTimeline.prototype, "currentTime", () => frameTime);
  /** @type {WeakMap<Event, number>} */
  const stamps = new WeakMap();
  replaceGetter(Event.prototype, "timeStamp", function () {
    if (!stamps.has(this)) stamps.set(this, read());
    return stamps.get(this);
  });
}
