"""Bundled forecasters."""
