"""What the check of a plugin has found."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, Literal

from attrs import asdict, frozen

CHECKS = {
    "tasks": "problems, sequences, languages and sets",
    "compile": "languages",
    "effects": "calls",
    "purity": "calls",
    "determinism": "tasks and programs",
    "agreement": "programs",
    "undo": "programs",
    "export": "programs",
    "verifier": "problems",
}
"""Each check, and what it counts."""


@frozen
class Finding:
    check: str
    status: Literal["passed", "failed", "skipped"]
    detail: str

    def __str__(self) -> str:
        status = self.status.upper() if self.status == "failed" else self.status
        return f"{status:<8} {self.check:<12} {self.detail}"


@frozen
class PluginCheck:
    """A check has passed only on what it counts. Whatever could not be tried is `skipped`."""

    plugin: str
    findings: tuple[Finding, ...]

    @property
    def failures(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.status == "failed"]

    def as_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {"status": "failed" if self.failures else "passed", **asdict(self)}

    def __str__(self) -> str:
        return "\n".join(map(str, self.findings))


class Tally:
    def __init__(self) -> None:
        self.counts = Counter[str]()
        self.faults: dict[tuple[str, object], str] = {}
        self.skipped: list[Finding] = []

    def note(self, check: str, subject: object, fault: str | None) -> None:
        """Count one test. Of a subject's faults, the one that is told most briefly is kept."""
        self.counts[check] += 1
        if fault:
            self.faults[check, subject] = min(
                self.faults.get((check, subject), fault), fault, key=len
            )

    def skip(self, check: str, why: str) -> None:
        self.skipped.append(Finding(check, "skipped", why))

    def findings(self) -> Iterator[Finding]:
        for check, unit in CHECKS.items():
            faults = dict.fromkeys(f for (name, _), f in self.faults.items() if name == check)
            skipped = dict.fromkeys(each for each in self.skipped if each.check == check)
            yield from (Finding(check, "failed", fault) for fault in faults)
            if self.counts[check] and not faults:
                yield Finding(check, "passed", f"{unit}: {self.counts[check]:,}")
            elif not (faults or skipped):
                yield Finding(check, "skipped", "there was nothing to try it on")
            yield from skipped
