"""Searching a scenario's uniforms for violations: to weigh rare ones, and to find and reduce examples."""
