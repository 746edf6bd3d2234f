"""The public names, which `oops_search` hands out."""

from oops_search.errors import InputError
from oops_search.listing import list_plugins
from oops_search.machine.instruction import InstructionSet
from oops_search.machine.machine import Case, Machine
from oops_search.machine.parts import STACK_CELLS, AuxStack, Clock, DataStack, Journal
from oops_search.machine.state import Cells, State, cells, overflow, require
from oops_search.machine.values import Builder, Kind, List
from oops_search.machine.verifier import Verifier
from oops_search.plugins.hooks import hookimpl
from oops_search.plugins.offers import LanguageSpec, Problem, SequenceFile
from oops_search.plugins.registry import Registry
from oops_search.results import Progress, Result, Status
from oops_search.running import RunResult, Step, run
from oops_search.search.settings import TEXTBOOK, Prior, Settings, Shortcuts
from oops_search.training.trainer import StageResult, TrainingResult, train

__all__ = [
    "STACK_CELLS",
    "TEXTBOOK",
    "AuxStack",
    "Builder",
    "Case",
    "Cells",
    "Clock",
    "DataStack",
    "InputError",
    "InstructionSet",
    "Journal",
    "Kind",
    "LanguageSpec",
    "List",
    "Machine",
    "Prior",
    "Problem",
    "Progress",
    "Registry",
    "Result",
    "RunResult",
    "SequenceFile",
    "Settings",
    "Shortcuts",
    "StageResult",
    "State",
    "Status",
    "Step",
    "TrainingResult",
    "Verifier",
    "cells",
    "hookimpl",
    "list_plugins",
    "overflow",
    "require",
    "run",
    "train",
]
