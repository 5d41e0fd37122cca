// What `loopscope record` puts into each document. Its messages are read by
// hosts/browser/recording/messages.py.

import { onCommand, send } from "../common/link.js";
import { watchMatter } from "../engines/matter.js";
import { OwnLoops } from "../engines/own_loop.js";
import { watchPhaser } from "../engines/phaser.js";
import { watchPixi } from "../engines/pixi.js";
import { Steering } from "../steering/steering.js";
import { keepFocus } from "./focus.js";
import { recordInput } from "./input.js";
import { LongFrames } from "./long_frames.js";
import { Recorder } from "./recorder.js";

const LOADING_FRAMES = 2;

/**
 * @typedef {object} Options
 * @property {boolean} keys
 * @property {number} beats between messages
 * @property {object} device the command that sets it from the start
 */

/** @param {Options} options */
export function start(options) {
  const recorder = new Recorder();
  const { frames, loops, draws, turns } = recorder;
  const ownLoops = new OwnLoops(loops);
  const longFrames = new LongFrames();
  const steering = new Steering(recorder, (reason) =>
    flush(reason === null ? { resumed: true } : { halted: reason }),
  );
  let sent = { first: 0, elapsed: 0 };
  let engine = "";
  let beats = 0;

  /** @param {object} [news] */
  function flush(news) {
    if (frames.tape.frames === sent.first && !news) return;
    const loop = loops.followed;
    engine = loop?.engine ?? engine;
    send({
      ...sent,
      lines: frames.tape.take(),
      long: longFrames.found.splice(0),
      page: {
        title: document.title.slice(0, 200).toWellFormed(),
        engine,
        rank: frames.rank,
        area: draws.area,
        driver: frames.driver.kind ?? "other",
        drew: frames.everDrew,
        handed_over: draws.handedOver,
        policy: loop?.policy ?? null,
        values: loop?.steerable() ?? {},
        own_loop: ownLoops.describe(),
        breakpoints: loop ? ["updates_at_least", "no_update", ...loop.breakpoints] : [],
      },
      ...news,
    });
    sent = { first: frames.tape.frames, elapsed: frames.tape.elapsed };
  }

  frames.loadingFrames = LOADING_FRAMES;
  frames.onFound = () => flush();
  frames.onFrame = (frame) => {
    longFrames.add(frames.tape.frames - 1, frame);
    steering.halts.afterFrame(frame);
  };
  recorder.onBeat = () => {
    steering.halts.beat();
    if (++beats % options.beats === 0) flush();
  };
  const finish = () => {
    turns.settle();
    flush();
  };
  window.addEventListener("pagehide", finish, true);

  /** @param {any} command */
  function obey({ mark, ...command }) {
    if (command.type === "profile") return longFrames.cutProfile();
    finish();
    if (mark) frames.tape.addEvent("setting", mark.text, mark.data);
    steering.obey(command);
    if (command.type === "borrow" || command.type === "release") ownLoops.borrow(!!command.on);
    if (["loop", "borrow", "release"].includes(command.type)) flush({});
  }
  onCommand(obey);

  recorder.start();
  keepFocus();
  watchMatter(loops);
  watchPhaser(loops);
  watchPixi(loops, draws);
  if (options.keys) recordInput(recorder);
  steering.obey(options.device);
}
