"""`DinoLab-v0` for Gymnasium: one game, or many in one message a step."""
