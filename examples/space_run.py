"""A small game with one fault: its rocks move by the frame, and its frames follow the display.

loopscope check -- python examples/space_run.py
"""

import random

import pygame

WIDTH, HEIGHT = 640, 360
NIGHT, STAR, ROCK, CRATER = "#10162f", "#8fa3d9", "#e69f00", "#b57a00"
HULL, FLAME = "#56d4e9", "#ff6b3d"


class Rock:
    def __init__(self, x):
        self.x, self.y = x, random.uniform(30, HEIGHT - 30)
        self.radius, self.speed = random.uniform(14, 30), random.uniform(1.5, 2.5)

    def update(self, dt):
        self.x -= self.speed
        if self.x < -40:
            self.x += WIDTH + 400

    def draw(self, screen):
        pygame.draw.circle(screen, ROCK, (self.x, self.y), self.radius)
        for dx, dy, size in ((-0.3, -0.3, 0.25), (0.35, 0.2, 0.18)):
            middle = (self.x + dx * self.radius, self.y + dy * self.radius)
            pygame.draw.circle(screen, CRATER, middle, size * self.radius)


class Ship:
    def __init__(self):
        self.x, self.y = 90.0, HEIGHT / 2

    def update(self, dt):
        keys = pygame.key.get_pressed()
        self.x += 160 * dt * (keys[pygame.K_RIGHT] - keys[pygame.K_LEFT])
        self.y += 160 * dt * (keys[pygame.K_DOWN] - keys[pygame.K_UP])

    def draw(self, screen):
        for colour, corners in (
            (FLAME, ((-14, -7), (-38, 0), (-14, 7))),
            (HULL, ((26, 0), (-20, -17), (-12, 0), (-20, 17))),
        ):
            pygame.draw.polygon(screen, colour, [(self.x + x, self.y + y) for x, y in corners])


pygame.init()
screen = pygame.display.set_mode((WIDTH, HEIGHT), vsync=1)
sky = pygame.Surface((WIDTH, HEIGHT))
sky.fill(NIGHT)
for _ in range(70):
    pygame.draw.circle(sky, STAR, (random.randrange(WIDTH), random.randrange(HEIGHT)), 1)
things = [*(Rock(420 + 55 * index) for index in range(10)), Ship()]
clock = pygame.time.Clock()
while not any(event.type == pygame.QUIT for event in pygame.event.get()):
    dt = clock.tick(240) / 1000
    screen.blit(sky, (0, 0))
    for thing in things:
        thing.update(dt)
        thing.draw(screen)
    pygame.display.flip()
