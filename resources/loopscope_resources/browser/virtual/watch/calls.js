// What a watched script calls. source/javascript/watching.py writes those calls.

/** @import { Numbers } from "./numbers.js" */
/** @import { Follower } from "./tracks.js" */
import { wrap } from "../../common/wrap.js";
import { isPhysicsWorld, noteBodies, stepLength } from "../engines/bodies.js";
import { isP5FrameCount } from "../engines/p5.js";
import { log } from "../log.js";
import { drawn, draws, stream } from "../time/random.js";
import { attempt, fieldsOf, numbersOf, poseOf, vectorsOf } from "./numbers.js";
import { MOST_PASSES, Statement } from "./tracks.js";

/**
 * A write that has begun, until its `end`.
 * @typedef {object} Write
 * @property {(after: unknown) => void} finish
 * @property {unknown[]} [objects] Those that it changes through a function, if it does.
 * @property {boolean} [isAnswered] A statement inside that function answers for the change.
 * @property {Write} [outer]
 */

/** @type {Statement[]} */
const statements = [];
/** @type {(Write | undefined)[]} */
const begun = [];
/** @type {Write | undefined} The innermost write that has `objects`. */
let open;
/** @type {{ statement: Statement, name: string, read: number } | undefined} */
let openStyle;
/** @type {number | undefined} */
let stepArgument;

/** @param {number} id */
function statementOf(id) {
  return (statements[id] ??= new Statement(id));
}

/**
 * @param {number} id
 * @param {Follower | undefined} follower
 * @param {Numbers} before
 * @param {(after: unknown) => Numbers} read
 * @param {unknown[]} objects
 */
function begin(id, follower, before, read, objects) {
  if (!follower) return;
  /** @type {Write} */
  const write = { finish: (after) => write.isAnswered || follower.note(before, read(after)) };
  if (typeof before === "object") {
    [write.objects, write.outer] = [objects, open];
    open = write;
  }
  begun[id] = write;
}

/**
 * Of a write inside a function and the write that called it, only one is recorded: the caller if
 * the function merely applies its arguments. Returns whether that is so here.
 * @param {unknown} object Nothing for a copy, which becomes the caller's result.
 * @param {number} isHelper
 */
function isLeftToCaller(object, isHelper) {
  for (let write = open; write; write = write.outer) {
    if (object && !write.objects?.includes(object)) continue;
    if (isHelper) return true;
    write.isAnswered = true;
  }
  return false;
}

/**
 * @param {Statement} statement
 * @param {any} object
 * @param {unknown} key
 * @param {Numbers} before
 */
function followerOf(statement, object, key, before) {
  if (before === undefined) return undefined;
  const mayBeCopy = typeof before === "number" && typeof object === "object";
  return (
    statement.known(object, key) ??
    (mayBeCopy ? statement.inherit(object, key, before) : undefined) ??
    statement.follow(object, key)
  );
}

/**
 * Returns the object to write to, which is a stand-in if the statement is held.
 * @type {(id: number, isHelper: number, object: any, key: any) => unknown}
 */
function beginField(id, isHelper, object, key) {
  const statement = statementOf(id);
  const read = () => attempt(() => object[key]);
  if (statement.isHeld) return { [key]: read() };
  if (!isLeftToCaller(object, isHelper) && statement.mayFollow(object, key)) {
    const value = read();
    const before = numbersOf(value);
    begin(id, followerOf(statement, object, key, before), before, () => numbersOf(read()), [value]);
  }
  return object;
}

/** @param {() => Record<string, unknown>} terms */
function readTerms(terms) {
  const values = attempt(terms) ?? {};
  return fieldsOf(values, Object.keys(values));
}

const recorder = {
  /** @type {unknown} The index in `list[index] = value`, which must be worked out only once. */
  key: undefined,
  stream,
  drawn,
  draws,

  /** @param {number} id */
  isHeld(id) {
    const statement = statementOf(id);
    return statement.run() && statement.isHeld;
  },

  /** @type {<T>(id: number, result: T, after?: unknown) => T} */
  end(id, result, after) {
    const write = begun[id];
    if (write) {
      begun[id] = undefined;
      if (write.objects) open = write.outer;
      write.finish(after);
    }
    return result;
  },

  /** @type {(id: number, isHelper: number, object: any, key: any) => unknown} */
  field(id, isHelper, object, key) {
    if (object && statementOf(id).run()) object = beginField(id, isHelper, object, key);
    recorder.key = key;
    return object;
  },

  /**
   * Returns whether the statement is to be skipped, as `setter` and `style` do.
   * @type {(id: number, owner: unknown, value: unknown) => boolean}
   */
  variable(id, owner, value) {
    const statement = statementOf(id);
    if (!statement.run()) return false;
    const before = statement.isHeld ? undefined : numbersOf(value);
    if (before !== undefined) begin(id, statement.follow(owner), before, numbersOf, [value]);
    return statement.isHeld;
  },

  /** @type {(id: number, key: string, source: () => unknown, isHelper: number, copy: any) => unknown} */
  copy(id, key, source, isHelper, copy) {
    const statement = statementOf(id);
    if (!statement.run()) return copy;
    const value = attempt(source);
    const before = numbersOf(value);
    if (before === undefined || isLeftToCaller(undefined, isHelper)) return copy;
    if (statement.isHeld) copy[key] = value;
    else followerOf(statement, copy, key, before)?.note(before, numbersOf(copy[key]));
    return copy;
  },

  /** @type {<T>(id: number, object: T) => T} */
  subject(id, object) {
    const statement = statementOf(id);
    if (!log.frame || !object || statement.passes > MOST_PASSES) return object;
    isLeftToCaller(object, 0);
    const before = statement.mayFollow(object) ? poseOf(object) : undefined;
    if (before === undefined) return object;
    const objects = [object, ...vectorsOf(object)];
    begin(id, statement.follow(object), before, () => poseOf(object), objects);
    return object;
  },

  /** @type {(id: number, object: unknown, terms: () => Record<string, unknown>) => boolean} */
  setter(id, object, terms) {
    if (recorder.isHeld(id)) return true;
    const read = () => readTerms(terms);
    const objects = [object, ...vectorsOf(object)];
    if (log.frame) begin(id, statementOf(id).follow(object), read(), read, objects);
    return false;
  },

  /** @type {(id: number, setter: unknown, state: () => unknown, next: any) => unknown} */
  hook(id, setter, state, next) {
    /** @type {(value: unknown, change: (value: unknown) => unknown) => unknown} */
    const apply = (value, change) => {
      const changed = recorder.variable(id, setter, value) ? value : change(value);
      return recorder.end(id, changed, changed);
    };
    if (typeof next !== "function") return apply(attempt(state), () => next);
    return (/** @type {unknown} */ value) => apply(value, next);
  },

  /** @type {(id: number, name: string) => boolean} */
  style(id, name) {
    if (recorder.isHeld(id)) return true;
    const outer = openStyle;
    openStyle = { statement: statementOf(id), name, read: NaN };
    begun[id] = { finish: () => (openStyle = outer) };
    return false;
  },

  /** @type {(id: number, list: any) => unknown} */
  list(id, list) {
    const statement = statementOf(id);
    if (!Array.isArray(list) || !statement.run()) return list;
    if (statement.isHeld) return [];
    // A list of a fixed length gets no longer, so each addition counts as one.
    statement.follow(list)?.add("", list.length, 1, "state");
    return list;
  },

  /** @type {(id: number, terms: () => Record<string, unknown>, drawsBefore: number, result: unknown) => unknown} */
  odds(id, terms, drawsBefore, result) {
    if (drawsBefore === draws()) return result;
    const statement = statementOf(id);
    const follower = statement.run() ? statement.follow(null) : undefined;
    if (!follower) return result;
    const values = follower.frame === log.frame ? undefined : readTerms(terms);
    follower.note(values, values, "term");
    follower.count(1);
    return statement.isHeld ? !result : result;
  },

  /** @type {(id: number, world: any) => unknown} */
  world(id, world) {
    if (!log.frame || !attempt(() => isPhysicsWorld(world))) return world;
    const statement = statementOf(id);
    const length = stepLength(world);
    stepArgument = undefined;
    begun[id] = {
      finish() {
        statement.follow(world)?.count(length(stepArgument), "clock");
        if (Array.isArray(world.bodies)) noteBodies(statement, world.bodies);
      },
    };
    return world;
  },

  /** @type {(id: number, seconds: any) => unknown} */
  seconds(_, seconds) {
    return (stepArgument = seconds);
  },

  /** @type {(id: number, seconds: unknown) => unknown} */
  delta(id, seconds) {
    const statement = statementOf(id);
    if (statement.run() && typeof seconds === "number" && log.engines.has("three.js")) {
      statement.follow(null)?.count(seconds, "clock");
    }
    return seconds;
  },

  /** @type {(id: number, count: any) => unknown} */
  counter(id, count) {
    const statement = statementOf(id);
    const follower = isP5FrameCount(count) && statement.run() ? statement.follow(null) : undefined;
    if (statement.isHeld && follower) return (follower.total ||= count);
    if (follower && follower.frame !== log.frame) follower.add("", count - 1, 1, "state");
    return count;
  },
};

/** A CSS variable is written and read through helpers, so it is watched where they end. */
function watchStyles() {
  const styles = CSSStyleDeclaration.prototype;
  const { getPropertyValue } = styles;
  wrap(styles, "getPropertyValue", (original) => {
    return function (name) {
      const value = original.call(this, name);
      if (openStyle && openStyle.name === name) {
        openStyle.statement.feedsBack = true;
        openStyle.read = parseFloat(value) || 0;
      }
      return value;
    };
  });
  wrap(styles, "setProperty", (original) => {
    return function (name, value, ...rest) {
      if (log.frame && openStyle && openStyle.name === name) {
        const inline = parseFloat(getPropertyValue.call(this, name));
        const before = Number.isNaN(inline) ? openStyle.read : inline;
        openStyle.statement.follow(this)?.note(before, parseFloat(value));
      }
      return original.call(this, name, value, ...rest);
    };
  });
}

/** A write that threw never ended. */
export function forgetOpenWrites() {
  open = openStyle = undefined;
}

/** @param {number[]} held */
export function installRecorder(held) {
  for (const id of held) statementOf(id).isHeld = true;
  if ("document" in globalThis) watchStyles(); // a worker may share the page's scripts
  Object.defineProperty(globalThis, "__loopscope", { value: recorder });
}
