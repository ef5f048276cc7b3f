"""How messages reach a page, and what they hold."""
