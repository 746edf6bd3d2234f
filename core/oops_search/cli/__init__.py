"""The `oops` command. It imports the engine only once a command needs it."""

import os
import sys

from oops_search.cli.commands import app
from oops_search.errors import InputError


def main() -> None:
    try:
        app(prog_name="oops")
    except InputError as error:
        print(f"oops: {error}", file=sys.stderr)
        sys.exit(2)
    except SystemExit as stop:
        if stop.code == 130:
            # A compile may still be running, and LLVM does not survive an orderly shutdown.
            sys.stdout.flush()
            os._exit(130)
        raise
