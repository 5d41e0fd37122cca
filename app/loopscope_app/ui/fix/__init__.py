"""A patch and its proof, in the window."""
