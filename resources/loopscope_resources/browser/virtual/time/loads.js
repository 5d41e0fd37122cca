// Knows what the page is waiting for. The clock is held until that comes, so that a slow download
// falls on the same frame in every run.

import { wrap } from "../../common/wrap.js";
import { real } from "./clock.js";

const PATIENCE_MS = 10_000; // for a download. A long poll never ends.
const MEDIA_PATIENCE_MS = 1000; // sound is often not fetched until it is played
const PROMISE_TURNS = 12; // a longer chain of promises goes on after the next callback
const MESSAGE_TURNS = 4;
const SLOW_METHODS = {
  Window: ["fetch", "createImageBitmap"],
  Response: ["arrayBuffer", "blob", "bytes", "json", "text"],
  Blob: ["arrayBuffer", "text"],
  ReadableStreamDefaultReader: ["read"],
  HTMLImageElement: ["decode"],
  BaseAudioContext: ["decodeAudioData"],
  FontFace: ["load"],
  FontFaceSet: ["load"],
  GPU: ["requestAdapter"],
  GPUAdapter: ["requestDevice"],
  WebAssembly: ["compile", "compileStreaming", "instantiate", "instantiateStreaming"],
};

export const loads = { pending: 0, begun: 0, overdue: 0 };
/** @type {(() => void) | undefined} */
let onNonePending;
let hasPosted = false;
const channel = new MessageChannel();
const { postMessage } = MessagePort.prototype;

/**
 * Holds the clock until the returned function is called, or until patience runs out.
 * @param {number} patience
 */
export function hold(patience = PATIENCE_MS, onRelease = () => {}) {
  // A page that always has a request open would otherwise cost that patience again and again.
  const isDownload = patience === PATIENCE_MS;
  if (loads.overdue && isDownload) patience = MEDIA_PATIENCE_MS / loads.overdue;
  let held = true;
  const release = () => {
    if (!held) return;
    held = false;
    real.clearTimeout(timer);
    onRelease();
    if (--loads.pending === 0) onNonePending?.();
  };
  const timer = real.setTimeout(() => {
    if (isDownload) loads.overdue++;
    release();
  }, patience);
  loads.pending++;
  loads.begun++;
  return release;
}

/**
 * Lets the page's promises and messages run, and waits for all that it is loading. The browser gets
 * a turn only if it has work of the page's to do, since it would also use that turn to paint.
 * @param {boolean} always Give it one anyway.
 */
export async function settle(always = false) {
  for (let turn = 0; turn < PROMISE_TURNS; turn++) await null;
  for (let turn = 0; loads.pending || ((always || hasPosted) && turn < MESSAGE_TURNS); turn++) {
    if (loads.pending) await new Promise((resolve) => (onNonePending = () => resolve(null)));
    always = hasPosted = false;
    await new Promise((resolve) => {
      channel.port1.onmessage = resolve;
      postMessage.call(channel.port2, null);
    });
  }
}

/**
 * @param {EventTarget} target
 * @param {string[]} events
 * @param {number} [patience]
 */
function holdUntil(target, events, patience) {
  const release = hold(patience);
  for (const event of events) target.addEventListener(event, release, { once: true });
}

/**
 * @param {any} kind
 * @param {(element: any) => void} changed
 */
function onSource(kind, changed) {
  const { get, set } = Object.getOwnPropertyDescriptor(kind.prototype, "src") ?? {};
  Object.defineProperty(kind.prototype, "src", {
    get,
    set(value) {
      set?.call(this, value);
      if (value) changed(this);
    },
  });
}

/** @param {HTMLMediaElement} media */
export function holdForMedia(media) {
  if (media.preload === "none" || !(media.src || media.firstElementChild)) return;
  holdUntil(media, ["canplaythrough", "error", "emptied"], MEDIA_PATIENCE_MS);
}

/** @param {Node} node */
function holdForElement(node) {
  const script = node instanceof HTMLScriptElement && /^(|module|.*script)$/.test(node.type);
  if ((script || node instanceof HTMLIFrameElement) && node.src) holdUntil(node, ["load", "error"]);
}

export function installLoads() {
  /** @type {any} */
  const page = globalThis;
  for (const [kind, names] of Object.entries(SLOW_METHODS)) {
    const owner = kind === "Window" ? page : (page[kind]?.prototype ?? page[kind]);
    for (const name of names) {
      wrap(owner, name, (original) => {
        return function (...args) {
          const promise = original.apply(this, args);
          return promise.finally(hold());
        };
      });
    }
  }
  /** @type {[object, string, string[]][]} */
  const withEvents = [
    [XMLHttpRequest.prototype, "send", ["loadend"]],
    [FileReader.prototype, "readAsDataURL", ["loadend"]],
    [FileReader.prototype, "readAsArrayBuffer", ["loadend"]],
    [IDBFactory.prototype, "open", ["success", "error", "blocked"]],
    [IDBObjectStore.prototype, "get", ["success", "error"]],
  ];
  for (const [owner, name, events] of withEvents) {
    wrap(owner, name, (original) => {
      return function (...args) {
        const request = original.apply(this, args);
        const isOver = this instanceof XMLHttpRequest && this.readyState === this.DONE;
        if (!isOver) holdUntil(request ?? this, events);
        return request;
      };
    });
  }
  // React, and others, schedule their work by posting to themselves.
  wrap(MessagePort.prototype, "postMessage", (post) => {
    return function (...args) {
      hasPosted = true;
      return post.apply(this, args);
    };
  });
  onSource(HTMLImageElement, (image) => {
    if (image.loading !== "lazy") holdUntil(image, ["load", "error"]);
  });
  onSource(HTMLMediaElement, holdForMedia);
  page.Audio = new Proxy(Audio, {
    construct(target, args, kind) {
      const audio = Reflect.construct(target, args, kind);
      holdForMedia(audio);
      return audio;
    },
  });

  holdUntil(globalThis, ["load"], 3 * PATIENCE_MS);
  globalThis.addEventListener("load", () => {
    new MutationObserver((changes) => {
      for (const change of changes) change.addedNodes.forEach(holdForElement);
    }).observe(document, { childList: true, subtree: true });
  });
}
