"""Tables for the manual, and their places in its pages."""

import re
from collections.abc import Mapping

from hf_qamatch.evaluation.significance import mean_and_spread


def spread(values: list[float], digits: int = 2) -> str:
    mean, deviation = mean_and_spread(values)
    return f"{mean:.{digits}f}" + ("" if deviation is None else f" ± {deviation:.{digits}f}")


def filled(page: str, tables: Mapping[str, str]) -> str:
    """The page, with each table between `<!-- its name -->` and the next `<!-- end -->`."""
    for marker, text in tables.items():
        page = re.sub(rf"(?s)(<!-- {marker} -->\n).*?(<!-- end -->)", rf"\g<1>{text}\n\g<2>", page)
    return page
