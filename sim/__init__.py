"""The simulator: weather, land, vessels, sensors, the engine and the plug-in interfaces."""
