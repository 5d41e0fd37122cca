// Chooses the loop that a tape follows, among those of the engines that the page runs.

import { CHANGED, TICKED } from "./turns.js";

/**
 * @import { GameLoop } from "../engines/game_loop.js"
 * @import { Row, Tape } from "./tape.js"
 * @import { Turn, Turns } from "./turns.js"
 */

const STOPPED = 1000; // ms without a tick, after which a loop gives way to any other

export class Loops {
  /** @type {GameLoop | null} */
  followed = null;
  /** Called inside each update of the loop that is followed. */
  onUpdate = () => {};
  /**
   * The loops that are running, and the turn in which each last did.
   * @type {Map<GameLoop, Turn>}
   */
  #running = new Map();
  /** The loop and settings that the tape names, while no row has contradicted them. */
  #named = { loop: /** @type {GameLoop | null} */ (null), settings: "" };
  #turns;

  /** @param {Turns} turns */
  constructor(turns) {
    this.#turns = turns;
  }

  /**
   * A loop is about to tick.
   * @param {GameLoop} loop
   */
  ticking(loop) {
    const turn = this.#turns.current();
    turn.level = Math.max(turn.level, loop.paces ? TICKED : CHANGED);
    this.#running.set(loop, turn);
  }

  /**
   * The loop to follow in this frame. Of two that are alike, the one that was followed stays so.
   * @param {Turn} frame
   */
  leader(frame) {
    /** @type {GameLoop | null} */
    let best = null;
    for (const [loop, turn] of this.#running) {
      // A loop that ticks between the frames has updates, but the frames are not its own.
      if (turn !== frame) Object.assign(loop.tally, { time: NaN, state: null });
      if (frame.time - turn.time > STOPPED && !loop.tally.ticks) this.#running.delete(loop);
      else if (!best || loop.priority > best.priority) best = loop;
    }
    return (this.followed = best);
  }

  /**
   * Adds what the loop did to a row, names the loop where that is due, and says if it lost time.
   * @param {Row} row
   * @param {Tape} tape
   */
  describe(row, tape) {
    const loop = this.followed;
    if (!loop) return false;
    const { ticks, costs, simulated, columns, settings, state, disturbed, lostTime } = loop.tally;
    // Our models have one tick in every frame. A game that calls it in other ways runs another loop.
    if (loop.policy && state && ticks === 1 && loop.tickedLastFrame) {
      const text = JSON.stringify(settings);
      if (disturbed || this.#named.loop !== loop || this.#named.settings !== text) {
        tape.addLoop(loop.policy, settings, state);
      }
      this.#named = { loop, settings: text };
    } else {
      this.forgetName();
    }
    const step = costs.length > 1 ? simulated / costs.length : simulated;
    Object.assign(row, { updates: costs.length, step, update_costs: costs }, columns);
    return lostTime;
  }

  /** The loop's state no longer follows from the tape, so the next row must name it again. */
  forgetName() {
    this.#named.loop = null;
  }

  /** @param {GameLoop} loop one that will tick no more */
  remove(loop) {
    this.#running.delete(loop);
    if (this.followed === loop) this.followed = null;
  }

  startFrame() {
    for (const loop of this.#running.keys()) loop.startFrame();
  }
}
