"""What is slow to make, on disk: written atomically, checked when read, and limited in number."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from attrs import frozen
from platformdirs import user_cache_path

MAX_ENTRIES = 64


@frozen
class Cache:
    name: str

    @property
    def folder(self) -> Path:
        return Path(os.environ.get("OOPS_CACHE_DIR") or user_cache_path("oops-search")) / self.name

    def read(self, name: str) -> bytes | None:
        """An entry, unless it is missing or damaged."""
        try:
            data = (self.folder / name).read_bytes()
        except OSError:
            return None
        with suppress(OSError):
            (self.folder / name).touch()
        checksum, content = data[:32], data[32:]
        return content if _checksum(name, content) == checksum else None

    def write(self, name: str, content: bytes) -> None:
        """Store an entry and drop those unused for longest. Raises OSError if it cannot."""
        self.folder.mkdir(parents=True, exist_ok=True)
        draft = self.folder / f"{name}.{uuid4().hex}"
        try:
            draft.write_bytes(_checksum(name, content) + content)
            draft.replace(self.folder / name)
        finally:
            draft.unlink(missing_ok=True)
        with suppress(OSError):  # Another process may be doing the same.
            for old in sorted(self.folder.iterdir(), key=os.path.getmtime)[:-MAX_ENTRIES]:
                old.unlink()


def _checksum(name: str, content: bytes) -> bytes:
    """It fails for a sound entry under another's name too."""
    return hashlib.sha256(name.encode() + content).digest()


KERNELS = Cache("kernels")
RULES = Cache("rules")
