"""Campaigns: many seeds for each of several cases, on workers, with what can be concluded from them."""
