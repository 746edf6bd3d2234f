"""What every command reports."""

from enum import StrEnum
from typing import Any

from attrs import asdict, frozen


class Status(StrEnum):
    SOLVED = "solved"
    UNCERTAIN = "uncertain"
    NOT_FOUND = "not_found"
    INTERRUPTED = "interrupted"


@frozen(kw_only=True)
class Result:
    """How a run ended. `seconds` leaves out the time of any compile."""

    status: Status
    seconds: float
    candidates: int
    steps: int

    def as_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return asdict(self, filter=lambda attribute, _: not attribute.name.startswith("_"))


@frozen
class Progress:
    """Where a search is, for a display."""

    task: str
    phase: float
    seconds: float
    candidates: int
    steps: int
