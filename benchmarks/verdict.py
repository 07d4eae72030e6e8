"""How a benchmark with goals ends."""

import sys
from typing import NoReturn


def conclude(findings: dict[str, bool]) -> NoReturn:
    """Prints each finding with whether it holds, and exits with 1 unless all do."""
    for finding, holds in findings.items():
        print(f"{'ok    ' if holds else 'MISSED'} {finding}")
    sys.exit(0 if all(findings.values()) else 1)
