"""How ships steer, move, burn fuel, run aground and meet."""
