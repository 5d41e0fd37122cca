// Follows Matter's bodies, and how far it is stepped.

/** @import { Frame } from "../sites.js" */
import { wrap } from "../../common/wrap.js";
import { onMatter } from "../../engines/find.js";
import { log } from "../log.js";
import { callers } from "../sites.js";
import { Statement } from "../watch/tracks.js";
import { noteBodies } from "./bodies.js";
import { whileStopped } from "./stops.js";

const OLD_RUNNER =
  "Before 0.20, Matter's runner takes a whole step on every frame. Upgrade it: npm install matter-js@0.20";

/** @type {WeakMap<object, { frames: Frame[], fault: string }>} Who started each engine's runner. */
const starts = new WeakMap();

/**
 * @param {any} engine
 * @param {any} runner
 * @param {Frame[]} frames
 * @param {string} fault What to say if it is the old kind, which steps on every frame.
 */
export function noteRunner(engine, runner, frames, fault) {
  // Phaser 3.85 to 3.87 have the new runner, with the old one's settings left in it.
  const isOld = "deltaMin" in runner && !("timeBuffer" in runner);
  starts.set(engine, { frames, fault: isOld ? fault : "" });
  whileStopped(runner, () => ({ frameDeltaSmoothing: false, frameDeltaSnapping: false }));
}

/** @param {any} Matter */
function followMatter(Matter) {
  /** @type {WeakMap<object, Statement>} */
  const statements = new WeakMap();
  wrap(Matter.Engine, "update", (update) => (engine, ...rest) => {
    const result = update(engine, ...rest);
    if (!log.frame) return result;
    let statement = statements.get(engine);
    if (!statement) {
      if (!log.engines.has("phaser")) log.engines.add(`matter ${Matter.version ?? ""}`.trim());
      const { frames = [], fault = "" } = starts.get(engine) ?? {};
      statement = new Statement({ name: "physics", frames: [...callers(), ...frames], fault });
      statements.set(engine, statement);
    }
    statement.run();
    statement.follow(engine)?.count((rest[0] ?? 1000 / 60) / 1000, "clock");
    const moves = (/** @type {any} */ body) => !body.isStatic;
    noteBodies(statement, Matter.Composite.allBodies(engine.world).filter(moves));
    return result;
  });
  wrap(Matter.Runner, "run", (run) => (...args) => {
    const runner = run(...args);
    noteRunner(args[1] ?? args[0], runner, callers(), OLD_RUNNER);
    return runner;
  });
}

export function installMatter() {
  onMatter(followMatter);
}
