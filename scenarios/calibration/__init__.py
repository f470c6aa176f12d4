"""From a station's record to a scenario whose weather has its statistics."""
