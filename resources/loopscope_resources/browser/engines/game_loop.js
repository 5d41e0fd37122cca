// What the loops of all engines have in common: a tally of their updates in each frame.

import { clock } from "../recording/clock.js";

/**
 * @import { Loops } from "../recording/loops.js"
 * @typedef {Record<string, number | boolean | null>} Settings under the names of the policy's
 */

export const UNLIMITED = 1e9; // stands for Infinity, which JSON lacks

const freshTally = () => ({
  ticks: 0,
  /** The timestamp that the engine was given. */
  time: NaN,
  /** @type {number[]} */
  costs: [],
  simulated: 0,
  /** @type {Record<string, number>} */
  columns: {},
  /** @type {Settings} */
  settings: {},
  /**
   * The policy's state before the tick, or null if it cannot model the tick.
   * @type {Record<string, unknown> | null}
   */
  state: null,
  /** Whether something other than the last tick made that state. */
  disturbed: false,
  lostTime: false,
});

/** Where a page has several loops, the one nearest to its simulation is followed. */
export const TICKER = 1;
export const GAME = 2;
export const BARE_PHYSICS = 3;
export const OWN = 4;
export const PHYSICS = 5;
export const RUNNER = 6;

export class GameLoop {
  /** Its name and version. */
  engine = "";
  /**
   * The policy that models it, if one does.
   * @type {string | null}
   */
  policy = null;
  priority = GAME;
  /** Whether its ticks are frames. Those of a bare simulation are only updates. */
  paces = true;
  /** The breakpoints that need more than its updates, and that it can answer. */
  breakpoints = ["loses_time"];
  tally = freshTally();
  tickedLastFrame = false;
  #loops;
  #mark = 0;

  /** @param {Loops} loops */
  constructor(loops) {
    this.#loops = loops;
  }

  /** @returns {Settings} */
  settings() {
    return {};
  }

  /** The settings that `apply` can change. */
  steerable() {
    return this.policy ? this.settings() : {};
  }

  /** @param {Record<string, any>} changes */
  apply(changes) {
    void changes;
  }

  startFrame() {
    this.tickedLastFrame = this.tally.ticks === 1;
    this.tally = freshTally();
  }

  /** @param {number} time */
  beginTick(time) {
    this.#loops.ticking(this); // first, as it may close the frame before
    const { tally } = this;
    tally.ticks += 1;
    tally.time = time;
    tally.settings = this.settings();
    this.#mark = clock.now();
    return tally;
  }

  /** The time since the last lap, or since the tick began. */
  lap() {
    const previous = this.#mark;
    this.#mark = clock.now();
    return Math.max(Math.round((this.#mark - previous) * 1000) / 1000, 0);
  }

  /** @param {number} step the game time in the update that has just ended */
  updated(step) {
    if (this.#loops.followed === this) this.#loops.onUpdate();
    this.tally.costs.push(this.lap());
    if (step > 0 && Number.isFinite(step)) this.tally.simulated += step;
  }
}

/**
 * Gives an engine's object those changes that it has a field for.
 * @param {any} owner
 * @param {Record<string, string>} fields the field for each setting
 * @param {Record<string, unknown>} changes
 */
export function writeFields(owner, fields, changes) {
  for (const [name, field] of Object.entries(fields)) {
    if (name in changes) owner[field] = changes[name];
  }
}

/**
 * @param {any} owner
 * @param {Record<string, string>} fields the field for each setting
 * @returns {Settings}
 */
export function readFields(owner, fields) {
  /** @type {Settings} */
  const settings = {};
  for (const [name, field] of Object.entries(fields)) {
    settings[name] = owner[field] === Infinity ? UNLIMITED : owner[field];
  }
  return settings;
}
