#!/usr/bin/env python3
"""Generates OpenMP programs, checks each, and compares the outcome with an interpreter of the legal dealings.

Every report must join two lines that race, every byte that races needs a report, and no run may be incomplete.
A program whose output is the same in every schedule must print it.
"""

import sys
from pathlib import Path

from one_by_one import compare, names_from, parser_with_options
from openmp.cases import FEATURES, generate


def main() -> int:
    parser = parser_with_options(__doc__)
    parser.epilog = "features:\n" + "\n".join(f"  {name:22}{meaning}".rstrip() for name, meaning in FEATURES.items())
    parser.add_argument("--features", type=names_from(FEATURES), default=FEATURES, help="only these (default: all)")
    parser.add_argument("--without", type=names_from(FEATURES), default=[], help="not these")
    options = parser.parse_args()
    features = set(options.features).difference(options.without)
    prelude = Path(__file__).with_name("prelude.h")
    return compare(options, prelude, lambda seed: generate(seed, features, race_free=options.no_check))


if __name__ == "__main__":
    sys.exit(main())
