"""The twelve models of "Sea Fog Dissipation Prediction in Incheon Port and Haeundae Beach"."""
