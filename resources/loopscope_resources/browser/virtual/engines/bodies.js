// Bodies that a physics engine moves, and the time that it simulates.

/** @import { Numbers } from "../watch/numbers.js" */
/** @import { Statement } from "../watch/tracks.js" */
import { numbersOf } from "../watch/numbers.js";

const MOST_BODIES = 12; // followed at a time
const MOST_SEARCHED = 200; // for those that move

/** @type {WeakMap<object, Numbers>} */
const positions = new WeakMap();

/**
 * p2 and cannon, Box2D and its ports, Ammo, or Rapier.
 * @param {any} world
 */
export function isPhysicsWorld(world) {
  const marks = ["broadphase", "m_gravity", "GetGravity", "getGravity", "integrationParameters"];
  return marks.some((name) => name in world);
}

/**
 * Call it before a step. What it returns gives that step's seconds, from its first argument.
 * @param {any} world
 * @returns {(argument: unknown) => number}
 */
export function stepLength(world) {
  const { time } = world;
  if (typeof time === "number") return () => world.time - time;
  return (argument) => (typeof argument === "number" ? argument : Number(world.timestep));
}

/**
 * Call it after a step. A body is followed from when it first moves.
 * @param {Statement} statement
 * @param {any[]} bodies
 */
export function noteBodies(statement, bodies) {
  for (const body of bodies.slice(0, MOST_SEARCHED)) {
    const after = numbersOf(body.position ?? body.pos);
    noteBody(statement, body, positions.get(body), after);
    positions.set(body, after);
  }
}

/**
 * @param {Statement} statement
 * @param {object} body
 * @param {any} before
 * @param {any} after
 */
export function noteBody(statement, body, before, after) {
  if (!before || !after) return;
  statement.room = MOST_BODIES;
  const hasMoved = Object.keys(after).some((axis) => after[axis] !== before[axis]);
  const follower = hasMoved ? statement.follow(body) : statement.known(body, undefined);
  follower?.note(before, after, "body");
}
