// A page's hand-written loop. Its script calls these through the hooks that own_loops.py adds.

import { clock } from "../recording/clock.js";
import { GameLoop, OWN, UNLIMITED } from "./game_loop.js";

/**
 * @import { Loops } from "../recording/loops.js"
 * @typedef {object} Facts what its source shows
 * @property {boolean} [ahead] its clock is the time of the next update
 * @property {boolean} [once] it runs one update in a frame at most
 * @property {boolean} [counted] it works out the number of updates before it runs them
 * @property {boolean} [setsSpeed] its update is not handed the step, and always moves as far
 * @property {number} overCap how many more updates than its cap can run
 * @property {boolean} keepsBacklog
 */

const LONGEST_IN_SECONDS = 0.5; // a step under this is in seconds, as no game steps at 2,000 Hz
const LONGEST_STEP = 250; // ms: anything slower is a timer
const TRIAL_FRAMES = 4;
// The share of the clock that a buffer must gain to be one of time. A clamp may take much of it.
const LEAST_GAIN = 0.1;
const MOST_GAIN = 3;
const STOPPED = 1000; // ms without a call, after which an update is no longer offered
const BORROWED = { delta: 1000 / 60, max_frame_delta: 250, max_updates: 5 };

class OwnLoop extends GameLoop {
  policy = "accumulator";
  /** What the game's own step is multiplied by. */
  scale = 1;
  borrowed = false;
  /** When its once-a-frame update last ran. */
  offered = -Infinity;
  /** The game's own settings, in milliseconds. */
  #own = { delta: NaN, max_frame_delta: UNLIMITED, max_updates: UNLIMITED };
  /** @type {Partial<typeof BORROWED>} */
  #chosen = {};
  /** @type {Facts} */
  #facts = { overCap: 0, keepsBacklog: false };
  /** The milliseconds in one unit of the buffer. */
  #unit = 1;
  /** The buffer in milliseconds, as the last frame left it and as this one filled it. */
  #left = NaN;
  #filled = NaN;
  #updates = 0;
  #capped = false;
  /** The buffer as the update under way found it. */
  #before = NaN;
  #isUpdating = false;
  #trial = { frames: 0, gained: 0, since: 0, passed: false };

  /**
   * @param {Loops} loops
   * @param {number} site the number of its hook
   */
  constructor(loops, site) {
    super(loops);
    this.site = site;
  }

  settings() {
    return { ...this.steerable(), keep_backlog: this.#facts.keepsBacklog, interpolate: false };
  }

  steerable() {
    return { ...this.#own, ...this.#chosen };
  }

  /** @param {Record<string, any>} changes */
  apply(changes) {
    for (const name of /** @type {(keyof typeof BORROWED)[]} */ (Object.keys(BORROWED))) {
      if (changes[name] === this.#own[name]) delete this.#chosen[name];
      else if (name in changes) this.#chosen[name] = changes[name];
    }
  }

  /**
   * The game's own clamp, which gives way to ours.
   * @param {number} limit
   * @param {number} unit in milliseconds, or 0 if it is the buffer's
   */
  clamp(limit, unit) {
    if (this.borrowed) return Infinity;
    this.#own.max_frame_delta = Math.min(limit * (unit || this.#unit), UNLIMITED);
    return "max_frame_delta" in this.#chosen ? Infinity : limit;
  }

  /** @param {number} limit the game's own cap, which gives way to ours */
  cap(limit) {
    this.#own.max_updates = Math.min(Math.ceil(limit) + this.#facts.overCap, UNLIMITED);
    return "max_updates" in this.#chosen ? Infinity : limit;
  }

  /**
   * The frame's time is in the buffer. The first call in a frame returns how much of it to drop.
   * @param {number} buffer
   * @param {number} step
   * @param {Facts} facts
   */
  begin(buffer, step, facts) {
    if (this.#isUpdating) return 0;
    this.#isUpdating = true;
    this.#facts = facts;
    this.#unit = step < LONGEST_IN_SECONDS ? 1000 : 1;
    const own = (this.#own.delta = step * this.#unit);
    if (facts.once) this.#own.max_updates = 1;
    this.scale = (this.#chosen.delta ?? own) / own || 1;
    // Of two that run, the one with the shorter step is more likely to be the simulation.
    this.priority = OWN - own / 1e6;
    const gained = this.#inMilliseconds(buffer) - this.#left;
    this.#try(gained);
    return this.#beginFrame(gained, this.#chosen.max_frame_delta) / this.#unit;
  }

  /**
   * Whether the update that is due may run.
   * @param {number} buffer
   */
  admit(buffer) {
    const cap = this.#chosen.max_updates ?? (this.#facts.once ? 1 : Infinity);
    return this.#admit(cap, this.#inMilliseconds(buffer));
  }

  /**
   * The updates are over. Returns how much of the buffer to drop.
   * @param {number} buffer
   */
  end(buffer) {
    this.#isUpdating = false;
    return this.#endFrame(this.#inMilliseconds(buffer)) / this.#unit;
  }

  /** @param {boolean} on */
  borrow(on) {
    this.borrowed = this.#trial.passed = on;
    this.priority = OWN;
    this.#own = { ...BORROWED };
    this.#chosen = {};
    this.#left = 0;
  }

  /**
   * The step of each update in this frame, or nothing for the game's own one update.
   * @param {number} elapsed
   */
  steps(elapsed) {
    this.offered = clock.now();
    return this.borrowed ? this.#steps(elapsed) : undefined;
  }

  /** @param {number} elapsed */
  *#steps(elapsed) {
    const { delta, max_frame_delta: clamp, max_updates: cap } = this.steerable();
    this.#beginFrame(elapsed || 0, clamp);
    let buffer = this.#filled;
    try {
      for (; buffer >= delta && this.#admit(cap, buffer); buffer -= delta) yield delta;
    } finally {
      this.#endFrame(buffer);
    }
  }

  /** @param {number} buffer */
  #inMilliseconds(buffer) {
    return buffer * this.#unit + (this.#facts.ahead ? this.steerable().delta : 0);
  }

  /**
   * A loop is followed only once its buffer has been seen to fill with time.
   * @param {number} gained
   */
  #try(gained) {
    const trial = this.#trial;
    if (trial.passed) return;
    trial.gained += gained;
    if (++trial.frames < TRIAL_FRAMES) return;
    const share = trial.gained / (clock.now() - trial.since);
    const passed = share > LEAST_GAIN && share < MOST_GAIN && this.#own.delta <= LONGEST_STEP;
    this.#trial = { frames: 0, gained: 0, since: clock.now(), passed };
  }

  /**
   * @param {number} gained
   * @param {number} [clamp]
   */
  #beginFrame(gained, clamp = Infinity) {
    this.#updates = 0;
    this.#before = NaN;
    this.#capped = false;
    if (!this.#trial.passed) return 0;
    const lost = gained > clamp ? gained - clamp : 0;
    const tally = this.beginTick(NaN);
    const step = this.steerable().delta;
    this.#filled = this.#left + gained - lost;
    tally.state = { time_buffer: this.#left };
    tally.columns = {
      frame_delta: Math.max(gained - lost, 0),
      step: this.#gameStep,
      threshold: step,
    };
    tally.lostTime = gained >= this.steerable().max_frame_delta - 1e-6;
    return lost;
  }

  /** How far an update moves the game. */
  get #gameStep() {
    return this.#facts.setsSpeed ? this.#own.delta : this.steerable().delta;
  }

  /**
   * @param {number} cap
   * @param {number} buffer
   */
  #admit(cap, buffer) {
    this.#finishUpdate(buffer);
    this.#capped = this.#updates >= cap;
    this.#before = this.#capped ? NaN : buffer;
    return !this.#capped;
  }

  /**
   * A pass that only meets the game's own cap is no update.
   * @param {number} buffer
   */
  #finishUpdate(buffer) {
    const tookStep = buffer < this.#before || (this.#facts.counted && !Number.isNaN(this.#before));
    if (tookStep && this.#updates < this.steerable().max_updates) {
      this.#updates += 1;
      if (this.#trial.passed) this.updated(this.#gameStep);
    }
    this.#before = NaN;
  }

  /** @param {number} buffer */
  #endFrame(buffer) {
    this.#finishUpdate(buffer);
    const lost = this.#capped && !this.#facts.keepsBacklog ? buffer : 0;
    this.#left = buffer - lost;
    this.tally.columns.time_buffer = this.#left;
    const spent = this.#updates * this.steerable().delta;
    this.tally.lostTime ||= this.#filled - spent - this.#left > 1e-3;
    return lost;
  }
}

export class OwnLoops {
  /** @type {OwnLoop[]} */
  #all = [];
  #loops;

  /** @param {Loops} loops */
  constructor(loops) {
    this.#loops = loops;
    /** @param {number} site */
    const hook = (site) => (this.#all[site] ??= new OwnLoop(loops, site));
    Object.defineProperty(globalThis, "__loopscopeLoop", { value: hook });
  }

  /** The update that has borrowed our runner, or else one that runs and could. */
  get #update() {
    const running = (/** @type {OwnLoop} */ each) => clock.now() - each.offered < STOPPED;
    return (
      this.#all.find((each) => each?.borrowed) ?? this.#all.find((each) => each && running(each))
    );
  }

  /** @param {boolean} on */
  borrow(on) {
    const update = this.#update;
    if (!update || update.borrowed === on) return;
    update.borrow(on);
    if (on) this.#loops.followed = update;
    else this.#loops.remove(update);
  }

  /** What Loopscope is told of them. */
  describe() {
    const { followed } = this.#loops;
    const isAccumulator = followed instanceof OwnLoop && !followed.borrowed;
    const loop = isAccumulator ? followed : this.#update;
    const kind = isAccumulator ? "accumulator" : loop?.borrowed ? "borrowed" : "update";
    return loop ? { kind, site: loop.site } : null;
  }
}
