// Sounds and videos are never really played. They keep the virtual time, and end by it.

import { wrap } from "../../common/wrap.js";
import { clock, replaceGetter, setTimer } from "./clock.js";
import { holdForMedia } from "./loads.js";

/** @typedef {{ position: number, since: number | undefined, timer: number }} Playback Seconds, and the clock's ms. */

/** @type {WeakMap<object, Playback>} */
const playbacks = new WeakMap();

/** @param {object} sound */
function playbackOf(sound) {
  const playback = playbacks.get(sound) ?? { position: 0, since: undefined, timer: 0 };
  playbacks.set(sound, playback);
  return playback;
}

/** @param {HTMLMediaElement} media */
function positionOf(media) {
  const { position, since } = playbackOf(media);
  const played = since === undefined ? 0 : ((clock.now - since) / 1000) * media.playbackRate;
  return position + played;
}

/** @type {(target: EventTarget, ...types: string[]) => void} */
function fire(target, ...types) {
  for (const type of types) target.dispatchEvent(new Event(type));
}

/** @type {(media: HTMLMediaElement, position: number, plays: boolean) => void} */
function seek(media, position, plays) {
  const playback = playbackOf(media);
  clock.timers.delete(playback.timer);
  Object.assign(playback, { position, since: plays ? clock.now : undefined });
  const left = (media.duration - position) / media.playbackRate;
  if (!plays || !Number.isFinite(left)) return;
  playback.timer = setTimer(
    () => {
      seek(media, media.loop ? 0 : media.duration, media.loop);
      if (!media.loop) fire(media, "timeupdate", "pause", "ended");
    },
    Math.max(left * 1000, 1),
  );
}

function replaceMedia() {
  const { prototype } = HTMLMediaElement;
  prototype.play = async function () {
    if (!this.paused) return;
    seek(this, this.ended ? 0 : positionOf(this), true);
    setTimer(() => fire(this, "play", "playing"));
    if (this.readyState || this.error) return;
    this.preload = "auto";
    this.addEventListener("loadedmetadata", () => seek(this, positionOf(this), !this.paused));
    holdForMedia(this);
  };
  prototype.pause = function () {
    if (!this.paused) setTimer(() => fire(this, "pause"));
    seek(this, positionOf(this), false);
  };
  replaceGetter(prototype, "paused", function () {
    return playbackOf(this).since === undefined;
  });
  replaceGetter(prototype, "ended", function () {
    return this.paused && positionOf(this) >= this.duration;
  });
  Object.defineProperty(prototype, "currentTime", {
    get() {
      return positionOf(this);
    },
    set(position) {
      seek(this, Number(position), !this.paused);
    },
  });
}

/** @type {(node: any, seconds: number) => void} */
function endAt(node, seconds) {
  const playback = playbackOf(node);
  clock.timers.delete(playback.timer);
  playback.timer = setTimer(() => fire(node, "ended"), seconds * 1000 - clock.now);
}

function replaceWebAudio() {
  replaceGetter(BaseAudioContext.prototype, "currentTime", () => clock.now / 1000);
  /** @type {(kind: any, name: string, instead: (node: any, ...args: any[]) => void) => void} */
  const replace = (kind, name, instead) =>
    void wrap(kind.prototype, name, (original) => {
      return function (...args) {
        // An offline context works a sound out, in no time at all.
        if (this.context instanceof OfflineAudioContext) original.apply(this, args);
        else instead(this, ...args);
      };
    });
  replace(AudioScheduledSourceNode, "start", () => {});
  replace(AudioScheduledSourceNode, "stop", (node, when = 0) => endAt(node, when));
  replace(AudioBufferSourceNode, "start", (node, when = 0, offset = 0, duration) => {
    const length = duration ?? (node.loop ? Infinity : node.buffer?.duration - offset);
    const end = Math.max(when, clock.now / 1000) + length / node.playbackRate.value;
    if (Number.isFinite(end)) endAt(node, end);
  });
}

export function installSounds() {
  replaceMedia();
  replaceWebAudio();
}
