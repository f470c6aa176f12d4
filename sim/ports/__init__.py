"""Ports and channels: they close in fog on their own readings, and let ships in and out in turn."""
