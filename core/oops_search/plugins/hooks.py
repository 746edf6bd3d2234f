"""The hooks. A plugin is a module that implements some of them; each returns a list."""

from collections.abc import Iterable

import pluggy

from oops_search.machine.instruction import InstructionSet
from oops_search.machine.verifier import Verifier
from oops_search.plugins.offers import Exercises, Framer, LanguageSpec, Problem, SequenceFile
from oops_search.plugins.pictures import Painter

PROJECT = "oops_search"
API_VERSION = 1
"""A plugin that sets `OOPS_API` to another number is refused."""

hookspec = pluggy.HookspecMarker(PROJECT)
hookimpl = pluggy.HookimplMarker(PROJECT)


@hookspec
def oops_instruction_sets() -> Iterable[InstructionSet]:
    """Instruction sets, which any language may use by name."""
    raise NotImplementedError


@hookspec
def oops_languages() -> Iterable[LanguageSpec]:
    """Languages, assembled from instruction sets."""
    raise NotImplementedError


@hookspec
def oops_problems() -> Iterable[Problem]:
    """Task generators."""
    raise NotImplementedError


@hookspec
def oops_verifiers() -> Iterable[Verifier]:
    """Verifiers, which any problem may use by name."""
    raise NotImplementedError


@hookspec
def oops_framers() -> Iterable[Framer]:
    """Ways for `solve` to turn examples into other searches."""
    raise NotImplementedError


@hookspec
def oops_exercises() -> Iterable[Exercises]:
    """Makers of random tasks, from which `oops starter` learns."""
    raise NotImplementedError


@hookspec
def oops_sequences() -> Iterable[SequenceFile]:
    """Training sequences."""
    raise NotImplementedError


@hookspec
def oops_painters() -> Iterable[Painter]:
    """Makers of the pictures in a report."""
    raise NotImplementedError
