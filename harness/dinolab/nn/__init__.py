"""Networks: their stored form, and their numpy implementations."""
