"""NEAT on neat-python, by generations and without them."""
