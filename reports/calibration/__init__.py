"""The report of a calibration: simulated weather beside the record."""
