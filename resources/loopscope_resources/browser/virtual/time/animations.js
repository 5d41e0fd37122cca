// Puts CSS animations, transitions and `element.animate` on the virtual clock. Each stands still in
// real time, and is moved on once a frame. Its events are made here, as the browser's come late.

import { wrap } from "../../common/wrap.js";
import { clock } from "./clock.js";

const CSS_EVENTS = ["animationstart", "animationiteration", "animationend", "transitionend"];
/** @type {Record<string, string>} The browser tries these only for events of its own. */
const OLD_NAMES = {
  webkitAnimationStart: "animationstart",
  webkitAnimationIteration: "animationiteration",
  webkitAnimationEnd: "animationend",
  webkitTransitionEnd: "transitionend",
};

/** @typedef {{ rate: number, movedAt: number, iteration: number }} Progress */

/** @type {Map<Animation, Progress>} */
const running = new Map();
const realRate = /** @type {PropertyDescriptor} */ (
  Object.getOwnPropertyDescriptor(Animation.prototype, "playbackRate")
);

/** @param {Animation} animation */
function adopt(animation) {
  if (running.has(animation) || animation.playState !== "running") return;
  if (animation.timeline !== document.timeline) return; // it follows a scroll bar
  const rate = animation.playbackRate;
  realRate.set?.call(animation, 0);
  if (rate > 0) animation.currentTime = 0;
  running.set(animation, { rate, movedAt: clock.now, iteration: -1 });
  animation.addEventListener("finish", ignoreReal, true);
}

/** @param {Event} event */
function ignoreReal(event) {
  if (event.isTrusted) event.stopImmediatePropagation();
}

/**
 * @param {any} animation
 * @param {"start" | "iteration" | "end"} what
 */
function announce(animation, what) {
  const { target, pseudoElement } = animation.effect;
  const elapsedTime = what === "start" ? 0 : animation.currentTime / 1000;
  const options = { bubbles: true, elapsedTime, pseudoElement: pseudoElement ?? "" };
  if (animation instanceof CSSAnimation) {
    const { animationName } = animation;
    target.dispatchEvent(new AnimationEvent(`animation${what}`, { ...options, animationName }));
  } else if (animation instanceof CSSTransition && what === "end") {
    const propertyName = animation.transitionProperty;
    target.dispatchEvent(new TransitionEvent("transitionend", { ...options, propertyName }));
  }
  if (what === "end") animation.dispatchEvent(new AnimationPlaybackEvent("finish"));
}

/**
 * @param {Animation} animation
 * @param {Progress} progress
 */
function move(animation, progress) {
  const time = Number(animation.currentTime) + (clock.now - progress.movedAt) * progress.rate;
  const end = Number(animation.effect?.getComputedTiming().endTime);
  const isOver = progress.rate > 0 ? time >= end : progress.rate < 0 && time <= 0;
  animation.currentTime = time;
  const { currentIteration, delay = 0 } = animation.effect?.getComputedTiming() ?? {};
  const iteration = time < delay ? -1 : (currentIteration ?? Math.max(progress.iteration, 0));
  if (iteration > progress.iteration) {
    announce(animation, progress.iteration < 0 ? "start" : "iteration");
    progress.iteration = iteration;
  }
  if (!isOver || animation.playState !== "running") return;
  running.delete(animation);
  animation.playbackRate = progress.rate;
  animation.finish();
  announce(animation, "end");
}

/** Takes over those that have begun since the last call. */
export function adoptAnimations() {
  document.getAnimations().forEach(adopt);
}

export function moveAnimations() {
  for (const [animation, progress] of [...running]) {
    if (animation.playState === "running") move(animation, progress);
    else if (animation.playState === "idle") running.delete(animation);
    progress.movedAt = clock.now;
  }
}

export function installAnimations() {
  // While the page loads, no frame of ours comes to find them.
  for (const type of ["animationstart", "transitionrun"]) {
    addEventListener(type, (event) => event.isTrusted && adoptAnimations(), true);
  }
  for (const type of CSS_EVENTS) addEventListener(type, ignoreReal, true);
  Object.defineProperty(Animation.prototype, "playbackRate", {
    get() {
      return running.get(this)?.rate ?? realRate.get?.call(this);
    },
    set(rate) {
      const progress = running.get(this);
      if (progress) progress.rate = rate;
      else realRate.set?.call(this, rate);
    },
  });
  for (const method of ["addEventListener", "removeEventListener"]) {
    wrap(EventTarget.prototype, method, (original) => {
      return function (type, ...rest) {
        return original.call(
          this,
          Object.hasOwn(OLD_NAMES, type) ? OLD_NAMES[type] : type,
          ...rest,
        );
      };
    });
  }
}
