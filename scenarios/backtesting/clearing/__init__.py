"""Training and backtests of when fog clears."""
