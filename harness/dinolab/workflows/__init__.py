"""One module for each thing that a user does. They return data, and leave printing to the command line."""
