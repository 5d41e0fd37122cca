// Plays a page on a device, one refresh of its display at a time.

/** @import { Input } from "./input.js" */
/** @import { Frame } from "./sites.js" */
import { send } from "../common/link.js";
import { searchForButtons } from "./buttons.js";
import { isPhaserLoading, warmPhaser } from "./engines/phaser.js";
import { setAside } from "./engines/stops.js";
import { deliver, visibleCanvases } from "./input.js";
import { log } from "./log.js";
import { painting } from "./painting.js";
import { takePicture } from "./pictures.js";
import { thrownAt } from "./sites.js";
import { adoptAnimations, moveAnimations } from "./time/animations.js";
import { beginFrame, clock, real, takeTimer } from "./time/clock.js";
import { loads, settle } from "./time/loads.js";
import { reseed } from "./time/random.js";
import { forgetOpenWrites } from "./watch/calls.js";

const LOADING_GAP = 1000 / 60; // every device loads alike, so that each starts from the same state
const LONGEST_LOADING = 3000; // ms of the page's time, after which it has begun, drawn or not
const LONGEST_TURN = 250; // ms of real time between two answers
const MOST_TIMERS = 2000; // in one refresh

/**
 * @typedef {object} Plan
 * @property {{ times: number[], noise: number[], costs: number[], stopped: boolean[], locked: boolean, grain: number, timerGrain: number }} slots
 * @property {Input[]} input
 * @property {number} seed
 * @property {number} pictureGap In ms, or 0 for no pictures.
 * @property {number} paintUntil In ms, for a game that reads its own pixels.
 */

export class Player {
  /** @param {Plan} plan */
  constructor(plan) {
    this.plan = plan;
    this.slot = 0;
    this.nextInput = 0;
    this.nextPicture = 0;
    this.loadedFor = 0;
    /** @type {number | undefined} What the page's clock read at the start of the run. */
    this.origin = undefined;
    /** The page wants to reload, or to go to another. */
    this.isLeaving = false;
    /** @type {number[]} The time of each frame. */
    this.times = [];
    /** @type {number[]} The frames in which the clock was stopped. */
    this.stopped = [];
    /** When the page last drew or moved anything. */
    this.shownAt = -1;
    /** Loopscope can see downloads that we cannot, and is to wait for them before we go on. */
    this.awaitsDownloads = false;
    /** @type {[time: number, image: string][]} */
    this.pictures = [];
    /** @type {{ message: string, frames: Frame[], time: number } | null} */
    this.error = null;
    /** @type {Generator<unknown> | undefined} The refresh that is under way. */
    this.refresh = undefined;
  }

  /** @param {any} error */
  noteError(error) {
    this.error = { message: String(error).slice(0, 300), frames: thrownAt(error), time: log.time };
  }

  /**
   * Plays on to `until` ms, or until Loopscope is needed. A page that is still loading begins at `from`.
   * @param {number} from
   * @param {number} until
   */
  async advance(from, until) {
    const { times } = this.plan.slots;
    const deadline = real.now() + LONGEST_TURN;
    this.awaitsDownloads = false;
    await settle(true);
    // A page that is leaving first ends the frame that it is in.
    while (this.refresh || !this.isLeaving) {
      if (!this.refresh) {
        const isLoading = this.origin === undefined;
        if (!isLoading && !(times[this.slot] <= until)) return true;
        if (real.now() > deadline) return false;
        this.refresh = isLoading ? this.load(from) : this.play();
      }
      const { done, value } = this.refresh.next();
      if (done) this.refresh = undefined;
      else await value;
      if (this.awaitsDownloads || this.pictures.at(-1)?.[1] === "") return false;
    }
    return true;
  }

  /**
   * A refresh before the game has begun. It has once it shows something, and loads no more.
   * @param {number} from
   */
  *load(from) {
    const [shown, begun] = [log.shown, loads.begun];
    yield* this.callbacks(clock.now + LOADING_GAP, 0);
    yield settle(true);
    this.loadedFor += LOADING_GAP;
    const isShown = log.shown > shown && loads.begun === begun;
    if (!isShown) yield (this.awaitsDownloads = true);
    const isIdle = !clock.frames.size && !clock.timers.size;
    if (!(isShown && !isPhaserLoading()) && !isIdle && this.loadedFor < LONGEST_LOADING) return;

    const { slots, input, seed } = this.plan;
    while (slots.times[this.slot] < from) this.slot++;
    while (input[this.nextInput]?.at < from) this.nextInput++;
    log.time = slots.times[this.slot++] ?? from;
    this.origin = clock.now - log.time;
    clock.grain = slots.grain;
    clock.timerGrain = slots.timerGrain;
    reseed(seed);
    warmPhaser((slots.times[this.slot] ?? 0) - log.time || LOADING_GAP);
    send("begun");
    this.endFrame();
  }

  *play() {
    const { slots, input, pictureGap, paintUntil } = this.plan;
    const origin = this.origin ?? 0;
    const slot = this.slot++;
    // A frame that is ready late waits for the next refresh, unless the display waits for it.
    const busyUntil = clock.now - origin;
    if (busyUntil > (slots.locked ? slots.times[slot] : slots.times[slot + 1]) + 1e-6) return;
    const time = Math.max(slots.times[slot], busyUntil);
    const shown = log.shown;
    for (; input[this.nextInput]?.at <= time; this.nextInput++) {
      const next = input[this.nextInput];
      yield* this.timers(origin + next.at, slots.costs[slot]);
      clock.now = Math.max(clock.now, origin + next.at);
      deliver(next);
      yield settle();
      if (next.type !== "move" && !next.repeat) yield (this.awaitsDownloads = true);
    }
    log.time = time;
    clock.noise = slots.noise[slot];
    warmPhaser(time - slots.times[slot - 1]);
    const wantsPicture = pictureGap > 0 && time >= this.nextPicture;
    painting.webgl = time <= paintUntil || wantsPicture;
    painting.flat = time <= paintUntil || pictureGap > 0; // a 2D canvas keeps what was drawn before
    const restore = slots.stopped[slot] ? setAside(time - slots.times[slot - 1]) : undefined;
    yield* this.callbacks(origin + time, slots.costs[slot], wantsPicture);
    restore?.();
    if (restore) this.stopped.push(log.frame);
    if (log.shown > shown) this.shownAt = time;
    this.endFrame();
  }

  /**
   * @param {number} until
   * @param {number} cost
   */
  *timers(until, cost) {
    for (let count = 0, timer; count < MOST_TIMERS && (timer = takeTimer(until)); count++) {
      const shown = log.shown;
      this.call(timer.callback, timer.args);
      yield settle();
      if (log.shown > shown) clock.now += cost;
    }
  }

  /**
   * Runs the timers that are due by `time`, and then the animation frame.
   * @param {number} time
   * @param {number} cost
   * @param {boolean} wantsPicture
   */
  *callbacks(time, cost, wantsPicture = false) {
    yield* this.timers(time, cost);
    clock.now = Math.max(clock.now, time);
    const shown = log.shown;
    const stamp = beginFrame();
    moveAnimations();
    const waiting = [...clock.frames];
    for (const [id, callback] of waiting) {
      if (clock.frames.delete(id)) this.call(callback, [stamp]);
      yield; // to its promises
    }
    const hasDrawn = log.shown > shown;
    if (wantsPicture && (hasDrawn || !waiting.length || !visibleCanvases().length)) {
      this.pictures.push([log.time, takePicture()]);
      while (this.nextPicture <= log.time) this.nextPicture += this.plan.pictureGap;
    }
    if (waiting.length) yield settle();
    adoptAnimations();
    if (log.shown > shown) clock.now += cost;
  }

  /**
   * @param {Function} callback
   * @param {unknown[]} args
   */
  call(callback, args) {
    try {
      callback.apply(globalThis, args);
    } catch (error) {
      reportError(error);
    }
  }

  endFrame() {
    searchForButtons();
    forgetOpenWrites();
    this.times.push(log.time);
    log.frame++;
  }
}
