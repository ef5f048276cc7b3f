"""The ways to play on workers: whole episodes, or games that stay open."""
