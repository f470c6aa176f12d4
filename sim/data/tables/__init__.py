"""Delimited tables: read as people save them, and written so that any program can read them."""

from .layout import Table, parse_table
from .points import read_points
from .writing import write_csv

__all__ = ["Table", "parse_table", "read_points", "write_csv"]
