"""The climate of one place: seasons, air masses, and the haze and fog that they bring."""
