// Seeded random numbers. Each line that draws them has a stream of its own, so that the fifth enemy
// is the same on every device, however many sparks were drawn before it.

const SHARED = 0; // the stream of libraries, and of lines that are not known to draw
const CRYPTO = 1;

/** @type {Map<number, number>} */
const states = new Map();
let seed = 0;
let current = SHARED;
let count = 0;

/**
 * A counter, put through the finaliser of MurmurHash3.
 * @param {number} name
 */
function next(name) {
  let bits = ((states.get(name) ?? name ^ Math.imul(seed, 0x27d4eb2f)) + 0x9e3779b9) | 0;
  states.set(name, bits);
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
}

/**
 * Chooses the stream until `drawn`. A helper such as `between(1, 6)` keeps that of its caller.
 * @param {number} name
 */
export function stream(name) {
  const outer = current;
  if (current === SHARED) current = name;
  return outer;
}

/** @type {<T>(outer: number, value: T) => T} */
export function drawn(outer, value) {
  current = outer;
  return value;
}

/** How many numbers have been drawn. */
export function draws() {
  return count;
}

export function installRandom() {
  Math.random = () => (count++, next(current));
  Crypto.prototype.getRandomValues = (/** @type {any} */ array) => {
    const view = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
    view.forEach((_, index) => (view[index] = next(CRYPTO) * 256));
    return array;
  };
}

/** @param {number} chosen */
export function reseed(chosen) {
  if (chosen === seed) return;
  seed = chosen;
  states.clear();
}
