"""Walking decision trees."""

from ....sim.jit import Table, kernel
from ....sim.lanes import unsigned


@kernel
def add_leaves(nodes: Table, roots: Table, rows: Table, places: Table, out: Table) -> None:
    """Add each tree's value to its own column of `out`, or to the only one. A leaf leads to itself.

    As many rows as `places` holds walk abreast, without branches: a processor cannot guess their paths.
    """
    for first in range(0, len(rows), len(places)):
        block, count = rows[first:], min(len(places), len(rows) - first)
        for tree, root in enumerate(roots):
            for row in range(count):
                places[unsigned(row)] = root
            moved = 1
            while moved:
                moved = 0
                for row in range(count):
                    at = places[unsigned(row)]
                    node = nodes[unsigned(at)]
                    is_right = block[unsigned(row), unsigned(node.feature)] > node.number
                    places[unsigned(row)] = onward = node.left + (node.right - node.left) * is_right
                    moved |= at ^ onward
            column = unsigned(tree if out.shape[1] > 1 else 0)
            for row in range(count):
                out[unsigned(first + row), column] += nodes[unsigned(places[unsigned(row)])].number
