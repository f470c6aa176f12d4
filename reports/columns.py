"""Tables for the terminal."""

from collections.abc import Container, Sequence


def aligned(rows: Sequence[Sequence[str]], of_words: Container[int] = (0, 1)) -> list[str]:
    """The columns of words are set to the left, and the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            cell.ljust(width) if column in of_words else cell.rjust(width)
            for column, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    ]
