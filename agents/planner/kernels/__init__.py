"""The planner's compiled code. It may import only from this folder and from `sim`: see `sim.jit.cache_for`."""
