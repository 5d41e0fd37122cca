"""An arcade game with a fixed update at 50 Hz.

loopscope record -o arcade.tape --seconds 5 -- python examples/arcade_game.py
"""

import arcade


class Game(arcade.Window):
    ball_x = 0.0

    def on_fixed_update(self, delta_time):
        self.ball_x = (self.ball_x + 400 * delta_time) % self.width

    def on_draw(self):
        self.clear()
        arcade.draw_circle_filled(self.ball_x, self.height / 2, 20, arcade.color.ORANGE)


Game(400, 200, fixed_rate=1 / 50, antialiasing=False).run()
