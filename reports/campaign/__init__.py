"""The reports of campaigns and of falsification."""
