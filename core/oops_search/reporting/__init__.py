"""`report`: an experience as one HTML page."""

from collections.abc import Iterable
from pathlib import Path

from oops_search.errors import InputError
from oops_search.learning.experience import Experience
from oops_search.plugins.registry import Plugin, Registry

_DATABASE = b"SQLite format 3\0"


def report(
    path: str | Path, output: str | Path | None = None, plugins: Iterable[Plugin] = ()
) -> str:
    """A self-contained page about an experience. It is also written to any `output`."""
    from oops_search.reporting.page import page_of  # No other command should wait for Jinja.

    with Experience(path, Registry(plugins), written=False) as experience:
        page = page_of(experience, Path(path).name).encode(errors="replace")
    if output is not None:
        _write(Path(output), page)
    return page.decode()


def _write(path: Path, page: bytes) -> None:
    try:
        if path.is_file():
            with path.open("rb") as file:
                if file.read(len(_DATABASE)) == _DATABASE:
                    raise InputError(f"{path} is a database, so it will not be overwritten")
        path.write_bytes(page)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
