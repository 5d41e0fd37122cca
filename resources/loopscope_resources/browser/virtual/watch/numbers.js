// Reads the numbers in a value: a plain one, a CSS length, a vector, or an engine's object.

/** @typedef {number | Record<string, number> | undefined} Numbers */

const AXES = ["x", "y", "z"];
const OBJECT_FIELDS = [...AXES, "rotation", "angle"];
const OBJECT_VECTORS = ["position", "pos", "rotation"];
const LONGEST_VECTOR = 4;
const LENGTH = /^-?[\d.]+(e-?\d+)?(px|%|deg|r?em|v[wh])?$/;

/**
 * @param {any} value
 * @returns {Numbers}
 */
export function numbersOf(value) {
  if (typeof value === "number") return value;
  if (typeof value === "boolean") return Number(value);
  if (typeof value === "string") return LENGTH.test(value) ? parseFloat(value) : undefined;
  if (!value || typeof value !== "object") return undefined;
  return attempt(() => {
    const isList = Array.isArray(value) || ArrayBuffer.isView(value);
    if (!isList) return value instanceof Node ? undefined : fieldsOf(value, AXES);
    const list = /** @type {any} */ (value);
    return list.length <= LONGEST_VECTOR ? fieldsOf(list, Object.keys(list)) : undefined;
  });
}

/**
 * Those of an object whose method moves it.
 * @param {any} object
 * @returns {Numbers}
 */
export function poseOf(object) {
  if (!object || typeof object !== "object") return undefined;
  return attempt(() => {
    let found = fieldsOf(object, OBJECT_FIELDS) ?? /** @type {any} */ (numbersOf(object));
    for (const name of OBJECT_VECTORS) {
      for (const [axis, number] of Object.entries(numbersOf(object[name]) ?? {})) {
        (found ??= {})[`${name}.${AXES[Number(axis)] ?? axis}`] = number;
      }
    }
    return found;
  });
}

/**
 * The vectors in which an object keeps its pose.
 * @param {any} object
 */
export function vectorsOf(object) {
  return attempt(() => OBJECT_VECTORS.map((name) => object[name])) ?? [];
}

/**
 * @param {any} object
 * @param {string[]} names
 */
export function fieldsOf(object, names) {
  /** @type {Record<string, number> | undefined} */
  let found;
  for (const name of names) {
    const value = object[name];
    const number = typeof value === "string" ? numbersOf(value) : value;
    if (typeof number === "number") (found ??= {})[name] = number;
  }
  return found;
}

/**
 * A read that we add must never throw into the game.
 * @template T
 * @param {() => T} read
 */
export function attempt(read) {
  try {
    return read();
  } catch {
    return undefined;
  }
}
