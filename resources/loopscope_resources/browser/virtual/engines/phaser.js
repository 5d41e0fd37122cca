// Follows what Phaser moves by itself: its physics, and a camera that trails its target.

/** @import { Frame } from "../sites.js" */
import { onField, wrap } from "../../common/wrap.js";
import { onArcadeWorld, onPhaserCamera, onPhaserLoop } from "../../engines/find.js";
import { log } from "../log.js";
import { callers } from "../sites.js";
import { numbersOf } from "../watch/numbers.js";
import { Statement } from "../watch/tracks.js";
import { noteBody } from "./bodies.js";
import { noteRunner } from "./matter.js";
import { whileStopped } from "./stops.js";

const OLD_MATTER =
  "Before 3.85, Phaser's Matter physics takes a whole step on every frame. Upgrade it: npm install phaser@3.90";
const CAMERA_LERP =
  "Phaser's camera closes the same share of its gap on every frame. In `update`, set that share from the frame's time: camera.setLerp(1 - (1 - share) ** (60 * delta / 1000))";

/** @type {any[]} */
const loops = [];
const warmed = new WeakSet();
/** @type {Frame[]} */
let gameFrames = [];

/**
 * Books a camera's scrolling to the first line that gives it a lerp.
 * @param {any} camera
 */
function followCamera(camera) {
  /** @type {Statement | undefined} */
  let statement;
  const eases = () => [camera.lerp.x, camera.lerp.y].some((share) => share > 0 && share < 1);
  for (const method of ["startFollow", "setLerp"]) {
    wrap(camera, method, (original) => (...args) => {
      const result = original.apply(camera, args);
      if (eases())
        statement ??= new Statement({ name: "camera", frames: callers(), fault: CAMERA_LERP });
      return result;
    });
  }
  const scroll = () => ({ x: camera.scrollX, y: camera.scrollY });
  wrap(camera, "preRender", (original) => (...args) => {
    const before = scroll();
    original.apply(camera, args);
    if (statement?.run()) statement.follow(camera)?.note(before, scroll());
  });
}

/** @param {any} world */
function followArcade(world) {
  const statement = new Statement({ name: "physics", frames: gameFrames, fault: "" });
  // Each step of a body asks its world for its motion, just before it moves.
  /** @type {WeakMap<object, unknown>} */
  const positions = new WeakMap();
  wrap(world, "updateMotion", (original) => (body, ...rest) => {
    const position = numbersOf(body.position);
    if (statement.run()) noteBody(statement, body, positions.get(body), position);
    positions.set(body, position);
    return original.call(world, body, ...rest);
  });
}

/** Whether a game has yet to reach a scene's `create`. */
export function isPhaserLoading() {
  return loops.some((loop) => !loop.game.scene?.getScenes?.(true).length);
}

/**
 * Leaves Phaser's start-up out of the comparison. For its first 120 frames it lets no frame count
 * for more than its target, and it begins by averaging over frames at that rate that never were.
 * @param {number} gap The milliseconds that the coming frame will take.
 */
export function warmPhaser(gap) {
  for (const loop of loops) {
    if (!loop.started || warmed.has(loop)) continue;
    warmed.add(loop);
    if (loop.smoothStep && loop.panicMax > 0) log.notes.add(coolDown(loop.panicMax, loop._target));
    loop._coolDown = loop.panicMax = 0;
    loop.deltaHistory.fill(gap);
  }
}

/** @type {(frames: number, ms: number) => string} */
function coolDown(frames, ms) {
  const speed = Math.min((30 * ms) / 1000, 1);
  return (
    `A start-up effect was left out: for its first ${frames} frames, Phaser counts no frame as` +
    ` over ${ms.toFixed(1)} ms. At 30 Hz that is ${speed.toFixed(2)}× speed for` +
    ` ${(frames / 30).toFixed(1)} s. \`fps: { panicMax: 0 }\` turns it off.`
  );
}

export function installPhaser() {
  onPhaserCamera(followCamera);
  onArcadeWorld(followArcade);
  onField("debugConfig", (world) => {
    if (world.engine && world.runner)
      noteRunner(world.engine, world.runner, gameFrames, OLD_MATTER);
  });
  onPhaserLoop((loop) => {
    gameFrames = callers();
    log.engines.add("phaser");
    loops.push(loop);
    whileStopped(loop, (ms) => ({
      deltaHistory: loop.deltaHistory.map(() => ms),
      deltaIndex: 0,
      _limitRate: 0,
    }));
  });
}

/** The middles of the objects that take input, in their canvas's pixels. */
export function phaserButtons() {
  const scenes = loops.flatMap((loop) => loop.game.scene?.getScenes?.(true) ?? []);
  return scenes.flatMap((scene) =>
    (scene.sys.input?._list ?? [])
      .filter((/** @type {any} */ object) => object.visible && object.getBounds)
      .map((/** @type {any} */ object) => object.getBounds())
      .map((/** @type {any} */ box) => ({
        canvas: scene.sys.canvas,
        x: box.centerX,
        y: box.centerY,
      })),
  );
}
