#!/usr/bin/env python3
"""Generates Cilk and OpenMP programs that hand data over or keep it per thread, some of them faulty, and checks each.

An oracle tries every schedule and dealing. Every report must be a race in one of them. Every element needs a report if
both accesses of one of its races occur in the checked run. No run may be incomplete.
"""

import sys
from pathlib import Path

from doubts.cases import fits, generate
from doubts.language import SHAPES
from doubts.patterns import PATTERNS
from one_by_one import compare, names_from, parser_with_options


def main() -> int:
    parser = parser_with_options(__doc__)
    parser.add_argument("--patterns", type=names_from(PATTERNS), default=PATTERNS, help=f"of: {', '.join(PATTERNS)}")
    parser.add_argument("--shapes", type=names_from(SHAPES), default=SHAPES, help=f"of: {', '.join(SHAPES)}")
    options = parser.parse_args()
    if not any(fits(pattern, options.shapes) for pattern in options.patterns):
        parser.error("none of these patterns fits any of these shapes")
    prelude = Path(__file__).parent / "doubts" / "doubts.h"
    return compare(options, prelude, lambda seed: generate(seed, options.patterns, options.shapes, options.no_check))


if __name__ == "__main__":
    sys.exit(main())
