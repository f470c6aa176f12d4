"""The weather as a pure function of world, place and time."""
