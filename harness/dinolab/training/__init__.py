"""The loop that every learner runs in, and what surrounds it."""
