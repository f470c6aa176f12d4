"""Walking decision trees."""

from ....sim.jit import Table, kernel
from ....sim.lanes import unsigned

# Rows at a time. Neighbours often take the same path, which the processor then predicts.
_BLOCK = 64


@kernel
def add_leaves(nodes: Table, roots: Table, rows: Table, out: Table) -> None:
    """Add each tree's value to a row's next column, in turn. A node whose `left` is 0 is a leaf."""
    for first in range(0, len(rows), _BLOCK):
        for tree, root in enumerate(roots):
            column = unsigned(tree % out.shape[1])
            for row in range(first, min(first + _BLOCK, len(rows))):
                values, node = rows[unsigned(row)], nodes[unsigned(root)]
                while node.left:
                    is_left = values[unsigned(node.feature)] <= node.number
                    node = nodes[unsigned(node.left if is_left else node.right)]
                out[unsigned(row), column] += node.number
