"""What a trace means: figures, explanations, findings and better settings."""
