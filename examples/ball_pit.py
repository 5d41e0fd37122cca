"""A simulation for the live dashboard, which steps it under the sliders and draws its space.

cd examples
loopscope --engine ball_pit:make_engine
"""

import random

import pymunk

WIDTH, HEIGHT = 800, 450


class BallPit:
    def __init__(self):
        self.space = pymunk.Space()
        self.space.gravity = 0, 900
        corners = [(0, 0), (0, HEIGHT), (WIDTH, HEIGHT), (WIDTH, 0), (0, 0)]
        for index in range(4):
            self.space.add(pymunk.Segment(self.space.static_body, *corners[index : index + 2], 8))

        paddle = pymunk.Body(body_type=pymunk.Body.KINEMATIC)
        paddle.position, paddle.angular_velocity = (WIDTH / 2, HEIGHT - 150), 1.5
        self.space.add(paddle, pymunk.Poly.create_box(paddle, (240, 16)))

        chance = random.Random(1)
        for _ in range(120):
            body = pymunk.Body()
            body.position = chance.uniform(30, WIDTH - 30), chance.uniform(30, HEIGHT / 2)
            ball = pymunk.Circle(body, chance.uniform(8, 16))
            ball.density, ball.friction = 1, 0.4
            self.space.add(body, ball)

    def update(self, delta):
        self.space.step(delta / 1000)  # Loopscope counts milliseconds, and pymunk seconds


def make_engine():
    return BallPit()
