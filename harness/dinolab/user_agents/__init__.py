"""Users' own agents: functions, classes and models that run in Python."""
