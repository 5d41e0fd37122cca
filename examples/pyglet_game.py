"""A pyglet game whose pymunk step is as long as the time that passed.

loopscope record -o pyglet.tape --seconds 5 -- python examples/pyglet_game.py
"""

import pyglet
import pymunk

space = pymunk.Space()
ball = pymunk.Body(mass=1, moment=1)
ball.velocity = 400, 0
space.add(ball)

window = pyglet.window.Window(400, 200)
circle = pyglet.shapes.Circle(0, window.height / 2, 20, color=(255, 165, 0))


@window.event
def on_draw():
    window.clear()
    circle.x = ball.position.x % window.width
    circle.draw()


pyglet.clock.schedule_interval(space.step, 1 / 60)
pyglet.app.run()
