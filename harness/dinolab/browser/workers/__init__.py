"""Pages that play for us: starting them, checking them and handing them jobs."""
