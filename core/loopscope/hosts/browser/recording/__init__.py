"""Records a page to a tape, and passes commands on to it."""
