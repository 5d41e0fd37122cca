// Each kind of write, in spellings that a careless rewrite would break. It returns all that it did.

/* eslint-disable */
// @ts-nocheck
// prettier-ignore
function everyWrite() {
  "use strict"
  const order = [], note = (what) => (order.push(what), what)
  const box = { x: 1, list: [1, 2], pos: { x: 0, y: 0 }, setX(x) { this.x = x } }
  let count = 0
  class Hidden { #x = 0; move() { this.#x += 2; return this.#x++ } }
  const step = () => {
    count++
    ;[box][0].x += note(2)
    box.list[note(0), count++ % 2] *= note(3)
    ++box.pos
      .x // a comment
    box["x"] = box.pos.y = count += 1
    box.setX(box.x + note(1))
    try { box.none.x = note("late") } catch (error) { note(error.name) }
    return(box).x--
  }
  const made = [step(), step(), new Hidden().move(), { ...box, x: box.x + note(5) }.x]
  return JSON.stringify([made, order, box, count])
}
