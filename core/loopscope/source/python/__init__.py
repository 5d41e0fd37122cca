"""Python source. It is read inside the game too, so this uses the standard library alone."""
