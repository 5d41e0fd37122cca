"""A pygame and pymunk game that judders: its physics runs at 50 Hz, and it draws at 60.

loopscope record -o judder.tape --seconds 5 -- python examples/pygame_judder.py
loopscope report judder.tape
"""

import pygame
import pymunk

STEP = 1 / 50  # seconds
WIDTH, HEIGHT = 800, 300

space = pymunk.Space()
ball = pymunk.Body(mass=1, moment=1)
ball.position, ball.velocity = (0, HEIGHT / 2), (400, 0)
space.add(ball)

screen = pygame.display.set_mode((WIDTH, HEIGHT))
clock = pygame.time.Clock()
owed = 0.0
while all(event.type != pygame.QUIT for event in pygame.event.get()):
    owed += clock.tick(60) / 1000
    while owed >= STEP:
        space.step(STEP)
        owed -= STEP
    screen.fill("black")
    pygame.draw.circle(screen, "orange", (ball.position.x % WIDTH, ball.position.y), 20)
    pygame.display.flip()
