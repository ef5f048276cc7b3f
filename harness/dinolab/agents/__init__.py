"""The learners. Each module named by a preset has a `Settings` class and a `Learner` class."""
