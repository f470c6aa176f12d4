"""Compiled code of `fog-dissipation`. It imports only from this folder and `sim`, its cache's keys."""
