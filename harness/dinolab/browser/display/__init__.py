"""What people look at: the viewer, its windows and the untouched game."""
