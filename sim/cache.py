"""Where compiled kernels and the prepared coastline are kept between runs."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """`OFFING_CACHE`, or else the user's cache folder. It may be deleted at any time."""
    return Path(os.environ.get("OFFING_CACHE") or platformdirs.user_cache_dir("offing"))
