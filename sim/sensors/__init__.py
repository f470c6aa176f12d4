"""Sensor sites, drones, and the readings that they deliver."""
