"""Compiled code, in a folder of its own so that other edits leave it cached."""
