"""Scenario files, and running them."""
