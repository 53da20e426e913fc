"""What the scripts that run generated programs share: their options, their seeds, and how they read reports."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    return parser


def seeds_by_file(first: int, files: int, batch: int) -> Iterator[range]:
    return (range(start, start + batch) for start in range(first, first + files * batch, batch))


def reported_line(access: Any, target: Any, source: Path) -> int:
    """The end of a local's life counts for its declaration."""
    if access["kind"] == "free" and target["storage"] == "stack":
        return int(target["line"])
    return next((int(frame["line"]) for frame in access["stack"] if frame["file"] == str(source)), 0)
