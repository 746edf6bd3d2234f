"""Progress on standard error: one live line on a terminal, and plain lines elsewhere."""

import logging
import math
import shlex
import sys
from typing import TYPE_CHECKING, Self

from oops_search.debugging import debugging
from oops_search.results import Progress

if TYPE_CHECKING:
    from rich.live import Live

PLAIN_INTERVAL = 5


class Display(logging.Handler):
    """Also shows what the library logs, such as the start of a compile."""

    def __init__(self) -> None:
        super().__init__()
        self.live: Live | None = None
        self.shown = Progress("", 0, 0, 0, 0)
        self.terminal = sys.stderr.isatty()
        self.logger = logging.getLogger("oops_search")

    def __enter__(self) -> Self:
        self.logger.setLevel(logging.INFO)
        self.logger.addHandler(self)
        return self

    def __exit__(self, *failure: object) -> None:
        self.logger.removeHandler(self)
        if self.live:
            self.live.stop()

    def emit(self, record: logging.LogRecord) -> None:
        self.say(record.getMessage())
        if kept := getattr(record, "kept", None):
            command, *rest = sys.argv[1:]
            words = ["oops", command, "--experience", str(kept), *rest]
            self.say(f"To continue it: {shlex.join(words)}")

    def say(self, line: str) -> None:
        if self.live:
            self.live.console.print(
                line, markup=False, highlight=False, emoji=False, soft_wrap=True
            )
        else:
            print(line, file=sys.stderr, flush=True)

    def update(self, now: Progress) -> None:
        elapsed = now.seconds - self.shown.seconds
        # Progress would write over a debugger's prompt.
        if elapsed < (0.25 if self.terminal else PLAIN_INTERVAL) or debugging():
            return
        rate = (now.steps - self.shown.steps) / elapsed
        line = (
            f"{now.task}  phase T=2^{math.log2(max(now.phase, 1)):.0f}  {rate / 1e6:.0f}M steps/s  "
            f"{now.candidates:,} candidates  {now.seconds:.0f} s"
        )
        self.shown = now
        if self.terminal:
            self._show(line)
        else:
            self.say(line)

    def _show(self, line: str) -> None:
        from rich.console import Console
        from rich.live import Live
        from rich.text import Text

        if not self.live:
            console = Console(stderr=True)
            self.live = Live(
                console=console, transient=True, auto_refresh=False, redirect_stdout=False
            )
            self.live.start()
        self.live.update(Text(line, style="dim"), refresh=True)
