// Notices when a game is driven by a clock that we do not control.

import { wrap } from "../../common/wrap.js";
import { log } from "../log.js";
import { real } from "./clock.js";
import { hold } from "./loads.js";

const DRIVING_FRAMES = 10; // what is heard on this many frames is no mere loading of assets
const WORKER_PATIENCE_MS = 1500;
const LISTENING_MS = 300; // with our clock stopped, for anything that carries on regardless
const LISTENING_MESSAGES = 2;
const WORKER = "a Web Worker";

/** @type {Map<string, { frames: number, lastFrame: number, count: number }>} */
const heard = new Map();
let workerPatience = 2 * WORKER_PATIENCE_MS; // in all: one that runs the game is never done
let lastWorkerWait = 0;

/** @param {string} name */
function tally(name) {
  const found = heard.get(name) ?? { frames: 0, lastFrame: -1, count: 0 };
  heard.set(name, found);
  return found;
}

/** @param {string} name */
function hear(name) {
  const found = tally(name);
  found.count++;
  if (found.lastFrame !== log.frame) found.frames++;
  found.lastFrame = log.frame;
}

/**
 * @param {string} kind
 * @param {(made: any) => void} made
 */
function onNew(kind, made) {
  const proxy = new Proxy(Reflect.get(globalThis, kind), {
    construct(target, args, subclass) {
      const object = Reflect.construct(target, args, subclass);
      made(object);
      return object;
    },
  });
  Reflect.set(globalThis, kind, proxy);
}

/**
 * A worker that decodes assets is waited for, like a download.
 * @param {Worker} worker
 */
function followWorker(worker) {
  /** @type {(() => void)[]} */
  const awaited = [];
  const expectAnswer = () => {
    if (workerPatience <= 0 || tally(WORKER).frames >= DRIVING_FRAMES) return;
    const patience = Math.min(workerPatience, WORKER_PATIENCE_MS);
    const asked = real.now();
    const release = hold(patience, () => {
      workerPatience -= real.now() - Math.max(asked, lastWorkerWait);
      lastWorkerWait = real.now();
      awaited.splice(awaited.indexOf(release), 1);
    });
    awaited.push(release);
  };
  const answered = () => {
    hear(WORKER);
    awaited[0]?.();
  };
  let isFirst = true;
  expectAnswer(); // it may speak first
  worker.addEventListener("message", answered);
  worker.addEventListener("error", answered);
  wrap(worker, "postMessage", (post) => (...args) => {
    if (!isFirst || !awaited.length) expectAnswer();
    isFirst = false;
    return post.apply(worker, args);
  });
}

/** @param {boolean} network */
export function installOutside(network) {
  onNew("Worker", followWorker);
  /** @type {(name: string, target: EventTarget) => void} */
  const listen = (name, target) => {
    tally(name);
    target.addEventListener("message", () => hear(name));
  };
  onNew("SharedWorker", (worker) => listen(WORKER, worker.port));
  for (const kind of network ? ["WebSocket", "EventSource"] : []) {
    onNew(kind, (socket) => listen("messages from a server", socket));
  }
  if ("AudioWorkletNode" in globalThis) {
    onNew("AudioWorkletNode", (node) => listen("an audio worklet", node.port));
  }
  wrap(Worker.prototype, "postMessage", (post) => {
    return function (message, options) {
      const given = [options?.transfer ?? options].flat();
      if (given.some((each) => each instanceof OffscreenCanvas)) tally(WORKER).frames = Infinity;
      return post.call(this, message, options);
    };
  });
  for (const kind of ["ByteFrequency", "ByteTimeDomain", "FloatFrequency", "FloatTimeDomain"]) {
    wrap(AnalyserNode.prototype, `get${kind}Data`, (original) => {
      return function (array) {
        hear("the sound that is playing");
        return original.call(this, array);
      };
    });
  }
}

/** What drove the game in real time. */
export async function outsideClocks() {
  const speakers = [...heard].filter(([name]) => /Worker|server|worklet/.test(name));
  const before = speakers.map(([, found]) => found.count);
  if (speakers.length) await new Promise((resolve) => real.setTimeout(resolve, LISTENING_MS));
  speakers.forEach(([, found], index) => {
    if (found.count - before[index] >= LISTENING_MESSAGES) found.frames = Infinity;
  });
  const driving = [...heard].filter(([, found]) => found.frames >= DRIVING_FRAMES);
  return driving.map(([name]) => name);
}
