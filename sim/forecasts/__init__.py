"""Forecasts as data that can be sampled, and the feeds that issue them."""
