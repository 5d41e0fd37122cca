"""What is plotted and where it falls, for the window and the HTML report alike."""
