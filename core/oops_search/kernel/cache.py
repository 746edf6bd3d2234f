"""Kernels on disk: written atomically, checked when read, and limited in number."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from platformdirs import user_cache_path

MAX_KERNELS = 64


def folder() -> Path:
    return Path(os.environ.get("OOPS_CACHE_DIR") or user_cache_path("oops-search")) / "kernels"


def read(name: str) -> bytes | None:
    """The object code, unless it is missing or damaged."""
    try:
        data = (folder() / name).read_bytes()
    except OSError:
        return None
    with suppress(OSError):
        (folder() / name).touch()
    checksum, code = data[:32], data[32:]
    return code if hashlib.sha256(code).digest() == checksum else None


def write(name: str, code: bytes) -> None:
    """Store a kernel and drop those unused for longest. Raises OSError if it cannot be stored."""
    folder().mkdir(parents=True, exist_ok=True)
    draft = folder() / f"{name}.{uuid4().hex}"
    try:
        draft.write_bytes(hashlib.sha256(code).digest() + code)
        draft.replace(folder() / name)
    finally:
        draft.unlink(missing_ok=True)
    with suppress(OSError):  # Another process may be doing the same.
        for old in sorted(folder().iterdir(), key=os.path.getmtime)[:-MAX_KERNELS]:
            old.unlink()
