// Matter's runners, which differ between 0.19 and 0.20, and its engine when the game steps it.

import { wrap } from "../common/wrap.js";
import { onMatter } from "./find.js";
import { BARE_PHYSICS, GameLoop, RUNNER, readFields, writeFields } from "./game_loop.js";

/** @import { Loops } from "../recording/loops.js" */

const FIELDS_20 = {
  delta: "delta",
  max_frame_time: "maxFrameTime",
  max_updates: "maxUpdates",
  frame_delta_smoothing: "frameDeltaSmoothing",
  frame_delta_snapping: "frameDeltaSnapping",
  frame_delta_history_size: "frameDeltaHistorySize",
};
const FIELDS_19 = {
  delta: "delta",
  is_fixed: "isFixed",
  min_frame_delta: "deltaMin",
  max_frame_delta: "deltaMax",
  delta_sample_size: "deltaSampleSize",
};
// These are Matter's own.
const MARGIN = 1.5;
const LONGEST_DELTA = 1000 / 15;
const BASE_DELTA = 1000 / 60;
const HISTORY_SLOTS_19 = 1000; // of the policy's ring

export class Runner20 extends GameLoop {
  engine = "matter 0.20";
  policy = "matter";
  priority = RUNNER;
  breakpoints = ["loses_time", "defers"];
  /** @type {{ time: number, state: Record<string, any> } | null} */
  #last = null;

  /**
   * @param {Loops} loops
   * @param {any} runner
   */
  constructor(loops, runner) {
    super(loops);
    this.runner = runner;
  }

  settings() {
    return readFields(this.runner, FIELDS_20);
  }

  /** @param {Record<string, any>} changes */
  apply(changes) {
    writeFields(this.runner, FIELDS_20, changes);
  }

  /** The runner has taken in the frame's delta, and has run no update yet. */
  beforeTick() {
    const { runner } = this;
    const tally = this.beginTick(runner.timeLastTick);
    tally.columns = { step: runner.delta, threshold: runner.delta * MARGIN, lead: 0 };
    if (!this.#last) return;
    const { time, state } = this.#last;
    const filled = state.time_buffer + runner.frameDelta;
    const ceiling = runner.frameDelta + runner.delta * MARGIN;
    // The buffer jumps if the game restarts its runner, or sets the buffer itself.
    tally.disturbed = runner.timeBuffer !== Math.min(filled, ceiling);
    if (tally.disturbed) state.time_buffer = runner.timeBuffer - runner.frameDelta;
    tally.state = state;
    const rejected = runner.timeLastTick - time > Math.max(LONGEST_DELTA, runner.maxFrameTime);
    tally.lostTime = rejected || filled > ceiling + 1e-6;
  }

  afterTick() {
    const { frameDelta, timeBuffer, lastUpdatesDeferred, timeLastTick } = this.runner;
    const results = { frame_delta: frameDelta, time_buffer: timeBuffer };
    Object.assign(this.tally.columns, results, { deferred: lastUpdatesDeferred });
    const history = [...this.runner.frameDeltaHistory];
    const { length } = history;
    const state = { ...results, history, history_end: length, history_count: length };
    this.#last = { time: timeLastTick, state };
  }
}

class Runner19 extends GameLoop {
  engine = "matter 0.19";
  policy = "matter-0.19";
  priority = RUNNER;
  /** Unless it is fixed, the runner overwrites its delta in each tick. */
  #fixedDelta = BASE_DELTA;
  /** @type {{ time: number, state: Record<string, unknown> } | null} */
  #last = null;

  /**
   * @param {Loops} loops
   * @param {any} runner
   */
  constructor(loops, runner) {
    super(loops);
    this.runner = runner;
  }

  settings() {
    if (this.runner.isFixed) this.#fixedDelta = this.runner.delta;
    return { ...readFields(this.runner, FIELDS_19), delta: this.#fixedDelta };
  }

  /** @param {Record<string, any>} changes */
  apply(changes) {
    this.#fixedDelta = changes.delta ?? this.#fixedDelta;
    writeFields(this.runner, FIELDS_19, changes);
    if (this.runner.isFixed) this.runner.delta = this.#fixedDelta;
  }

  beforeTick() {
    const { isFixed, timePrev, deltaMax } = this.runner;
    const tally = this.beginTick(isFixed ? NaN : timePrev);
    tally.columns = { lead: 0 };
    tally.state = this.#last?.state ?? null;
    tally.lostTime = !isFixed && timePrev - (this.#last?.time ?? timePrev) > deltaMax;
  }

  afterTick() {
    const { delta, deltaHistory, timePrev } = this.runner;
    const history = [...deltaHistory];
    const ends = { history_count: history.length, history_end: history.length % HISTORY_SLOTS_19 };
    this.#last = { time: timePrev, state: { frame_delta: delta, history, ...ends } };
  }
}

/**
 * Follows a runner of either version through its events. Returns null for anything else.
 * @param {Loops} loops
 * @param {any} runner
 */
export function followRunner(loops, runner) {
  const Kind = "timeBuffer" in runner ? Runner20 : "deltaMin" in runner ? Runner19 : null;
  if (!Kind || "correction" in runner) return null; // before 0.19 its steps were in another order
  const loop = new Kind(loops, runner);
  // The game's own listeners count towards the time that a tick takes, as they do for Matter.
  const listeners = Object.entries({
    beforeTick: () => loop.beforeTick(),
    tick: () => (loop.tally.columns.lead = loop.lap()),
    afterUpdate: () => loop.updated(runner.delta),
    afterTick: () => loop.afterTick(),
  });
  return {
    loop,
    /** A bundled game has no global Matter, so these go straight into the runner's lists. */
    listen() {
      const events = (runner.events ??= {});
      for (const [name, ours] of listeners) {
        const theirs = events[name] ?? [];
        if (theirs.includes(ours)) continue;
        events[name] = name === "beforeTick" ? [ours, ...theirs] : [...theirs, ours];
      }
    },
    leave() {
      for (const [name, ours] of listeners) {
        const all = runner.events[name] ?? [];
        runner.events[name] = all.filter((/** @type {unknown} */ each) => each !== ours);
      }
    },
  };
}

/**
 * Follows every runner and engine that the page will use.
 * @param {Loops} loops
 */
export function watchMatter(loops) {
  onMatter((Matter) => {
    const name = `matter ${Matter.version}`;
    /** @type {WeakMap<object, ReturnType<typeof followRunner>>} */
    const runners = new WeakMap();
    wrap(Matter.Runner, "tick", (tick) => (runner, ...rest) => {
      if (!runners.has(runner)) runners.set(runner, followRunner(loops, runner));
      const followed = runners.get(runner);
      if (followed) followed.loop.engine = name;
      followed?.listen(); // every time, as `Events.off(runner)` removes all listeners
      return tick(runner, ...rest);
    });

    /** @type {WeakMap<object, GameLoop>} */
    const engines = new WeakMap();
    const bare = { engine: name, priority: BARE_PHYSICS, paces: false, breakpoints: [] };
    wrap(Matter.Engine, "update", (update) => (engine, delta, ...rest) => {
      const loop = engines.get(engine) ?? Object.assign(new GameLoop(loops), bare);
      engines.set(engine, loop);
      loop.beginTick(NaN);
      const result = update(engine, delta, ...rest);
      loop.updated(delta ?? BASE_DELTA);
      return result;
    });
  });
}
