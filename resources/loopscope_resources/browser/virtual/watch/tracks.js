// Keeps what each statement writes, frame by frame, for a few objects at a time.

/** @import { Frame } from "../sites.js" */
/** @import { Numbers } from "./numbers.js" */
import { log } from "../log.js";
import { attempt } from "./numbers.js";

const FOLLOWERS = 6;
const MOST_OWNERS = 300; // of one statement in a run
export const MOST_PASSES = 3000; // in one frame; the rest are part of a calculation, and slow to watch
const IDLE_MS = 250; // after which an object may give up its place to another
const FLEETING_TURNS = 2; // the same, in frames, for an object that was written only once
const CHUNK = 2 ** 20; // numbers sent at once

/** @typedef {"state" | "term" | "clock" | "body"} Role */
/** @typedef {{ name: string, frames: Frame[], fault: string }} Booking The game's line, among these frames, answers for an engine. */

/** @type {Statement[]} */
const statements = [];
/** @type {WeakMap<object, object>} For state that is copied on each step: what each copy replaced. */
const originals = new WeakMap();
/** @type {Float64Array} */
let unsent = new Float64Array();

/** What one statement does to one object. */
export class Follower {
  /**
   * @param {Statement} statement
   * @param {any} object
   * @param {unknown} key
   */
  constructor(statement, object, key) {
    this.statement = statement;
    this.object = object;
    this.key = key;
    /** The frame since which `object` has been the one. */
    this.since = log.frame;
    this.frame = -1;
    this.frames = 0;
    this.turn = statement.turns;
    this.time = log.time;
    this.hasChanged = false;
    /** The passes, or the seconds, so far. */
    this.total = 0;
    /** @type {Map<string, { role: Role, rows: number[] }>} A row is a frame, a value and a change. */
    this.tracks = new Map();
  }

  /**
   * @param {Numbers} before
   * @param {Numbers} after
   * @param {Role} role
   */
  note(before, after, role = "state") {
    if (typeof before === "number" && typeof after === "number") {
      this.add("", before, after - before, role);
    } else if (typeof before === "object" && typeof after === "object") {
      for (const part in before) this.add(part, before[part], after[part] - before[part], role);
    }
  }

  /**
   * @param {number} amount
   * @param {Role} role
   */
  count(amount, role = "state", part = "") {
    this.add(part, this.total, amount, role);
    this.total += amount;
  }

  /**
   * @param {string} part
   * @param {number} before
   * @param {number} change
   * @param {Role} role
   */
  add(part, before, change, role) {
    if (!Number.isFinite(before + change)) return;
    let track = this.tracks.get(part);
    if (!track) this.tracks.set(part, (track = { role, rows: [] }));
    const { rows } = track;
    if (rows[rows.length - 3] === log.frame) rows[rows.length - 1] += change;
    else rows.push(log.frame, before, change);
    if (this.frame !== log.frame) this.frames++;
    this.frame = log.frame;
    this.turn = this.statement.turns;
    this.hasChanged ||= change !== 0;
    if (change || role !== "body") this.time = log.time;
  }
}

export class Statement {
  /** @param {number | Booking} id */
  constructor(id) {
    this.id = id;
    this.room = FOLLOWERS;
    this.isHeld = false;
    this.firstRan = -1;
    this.frame = -1;
    /** The frames in which it has run. */
    this.turns = 0;
    this.passes = 0;
    /** It was seen to read what it writes, which its source does not show. */
    this.feedsBack = false;
    /** @type {Follower[]} */
    this.followers = [];
    /** @type {Follower[]} Those that were ever followed, in order. */
    this.owners = [];
    statements.push(this);
  }

  /** Notes a pass, and says whether to record it. Nothing is while the game loads. */
  run() {
    if (this.frame !== log.frame) {
      if (this.firstRan < 0) this.firstRan = log.frame;
      this.frame = log.frame;
      this.turns++;
      this.passes = 0;
      if (this.followers.length === this.room) this.dropIdle();
    }
    return log.frame > 0 && (++this.passes <= MOST_PASSES || this.isHeld);
  }

  /**
   * @param {any} object
   * @param {unknown} key
   */
  known(object, key) {
    for (const each of this.followers) if (each.object === object && each.key === key) return each;
    return undefined;
  }

  hasRoom() {
    return this.followers.length < this.room && this.owners.length < MOST_OWNERS;
  }

  /**
   * The follower of an object: a new one, if there is room.
   * @param {any} object
   * @param {unknown} [key]
   */
  follow(object, key) {
    let follower = this.known(object, key);
    if (!follower && this.hasRoom()) {
      this.followers.push((follower = new Follower(this, object, key)));
      this.owners.push(follower);
    }
    return follower;
  }

  /**
   * A quick test, which spares a crowd the reading of its values.
   * @param {any} object
   * @param {unknown} [key]
   */
  mayFollow(object, key) {
    return this.hasRoom() || !!this.known(object, key) || this.followers.some(isReplaceable);
  }

  /**
   * The follower of the object that this one is a copy of, which still holds the same value.
   * @param {any} copy
   * @param {any} key
   * @param {unknown} value
   */
  inherit(copy, key, value) {
    const original = originals.get(copy);
    const follower = this.followers.find((each) => {
      if (each.key !== key || !isReplaceable(each)) return false;
      if (original) return each.object === original;
      return each.hasChanged && attempt(() => each.object[key]) === value;
    });
    if (!follower) return undefined;
    originals.set(copy, follower.object);
    originals.delete(follower.object); // or each would keep all earlier ones alive
    [follower.object, follower.since] = [copy, log.frame];
    return follower;
  }

  dropIdle() {
    this.followers = this.followers.filter((each) => {
      const isFleeting = each.frames <= 1 && this.turns - each.turn > FLEETING_TURNS;
      if (isFleeting && this.owners.length > 2 * this.room) {
        this.owners.splice(this.owners.indexOf(each), 1);
      }
      return !isFleeting && log.time - each.time <= IDLE_MS;
    });
  }
}

/** @param {Follower} follower */
function isReplaceable({ since, frame, frames }) {
  return since === frame && frames > 0 && frame < log.frame;
}

/** Each statement that ran, with its tracks. `takeRows` then gives their rows, end to end. */
export function report() {
  const ran = statements.filter((each) => each.firstRan >= 0);
  const tracksOf = (/** @type {Statement} */ statement) =>
    statement.owners.flatMap(({ tracks }, owner) =>
      [...tracks].map(([part, { role, rows }]) => ({ owner, part, role, rows })),
    );
  const tracks = ran.map(tracksOf);
  const all = tracks.flat();
  // A message may come after the last frame has ended.
  for (const { rows } of all) if (rows.at(-3) === log.frame) rows.length -= 3;
  unsent = new Float64Array(all.reduce((sum, { rows }) => sum + rows.length, 0));
  all.reduce((at, { rows }) => (unsent.set(rows, at), at + rows.length), 0);
  return ran.map(({ id, firstRan, feedsBack }, index) => ({
    id,
    firstRan,
    feedsBack,
    tracks: tracks[index].map(({ owner, part, role, rows }) => [
      owner,
      part,
      role,
      rows.length / 3,
    ]),
  }));
}

/** The next of the rows, in base64. */
export function takeRows() {
  const taken = unsent.subarray(0, CHUNK);
  unsent = unsent.subarray(CHUNK);
  const bytes = new Uint8Array(taken.buffer, taken.byteOffset, taken.byteLength);
  if ("toBase64" in bytes) return /** @type {any} */ (bytes).toBase64();
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}
