"""The report of a backtest of when fog clears."""
