"""The Gymnasium environment, and the observations and actions that it shares with policies in a run."""
