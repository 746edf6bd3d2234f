"""The public names, which `oops_search` hands out."""

from oops_search.errors import InputError
from oops_search.examples.limits import MAX_ARGUMENTS
from oops_search.examples.model import Example, Examples, has_flags
from oops_search.export.sandbox import Sandbox
from oops_search.inspecting import compress, show
from oops_search.learning.compression import Compression
from oops_search.learning.learner import Learner
from oops_search.learning.records import Answer
from oops_search.listing import list_plugins
from oops_search.machine.instruction import InstructionSet
from oops_search.machine.machine import Case, Machine
from oops_search.machine.parts import STACK_CELLS, AuxStack, Clock, DataStack, Journal
from oops_search.machine.state import Cells, State, cells, overflow, require
from oops_search.machine.terms import Function, Term, call, plus, spell
from oops_search.machine.values import INT, Bools, Builder, Kind, List, bounded, expect_power
from oops_search.machine.verifier import Verifier
from oops_search.plugins.framings import Draft, Family, Framing, Match, reduced
from oops_search.plugins.hooks import hookimpl
from oops_search.plugins.offers import Exercises, Framer, LanguageSpec, Problem, SequenceFile
from oops_search.plugins.registry import Plugin, Registry
from oops_search.results import Progress, Result, Status
from oops_search.running import RunResult, Step, run
from oops_search.search.levin import TimeUp, Workers
from oops_search.search.settings import TEXTBOOK, Learning, Prior, Settings, Shortcuts
from oops_search.search.targets import MAX_VALUE, Targets
from oops_search.solving.searcher import Searcher
from oops_search.solving.solution import Explanation, Solution
from oops_search.solving.solver import solve
from oops_search.solving.strands import Find
from oops_search.solving.vocabulary import Vocabulary
from oops_search.training.attempts import StageResult
from oops_search.training.starter import make_starter
from oops_search.training.trainer import TrainingResult, train

__all__ = [
    "INT",
    "MAX_ARGUMENTS",
    "MAX_VALUE",
    "STACK_CELLS",
    "TEXTBOOK",
    "Answer",
    "AuxStack",
    "Bools",
    "Builder",
    "Case",
    "Cells",
    "Clock",
    "Compression",
    "DataStack",
    "Draft",
    "Example",
    "Examples",
    "Exercises",
    "Explanation",
    "Family",
    "Find",
    "Framer",
    "Framing",
    "Function",
    "InputError",
    "InstructionSet",
    "Journal",
    "Kind",
    "LanguageSpec",
    "Learner",
    "Learning",
    "List",
    "Machine",
    "Match",
    "Plugin",
    "Prior",
    "Problem",
    "Progress",
    "Registry",
    "Result",
    "RunResult",
    "Sandbox",
    "Searcher",
    "SequenceFile",
    "Settings",
    "Shortcuts",
    "Solution",
    "StageResult",
    "State",
    "Status",
    "Step",
    "Targets",
    "Term",
    "TimeUp",
    "TrainingResult",
    "Verifier",
    "Vocabulary",
    "Workers",
    "bounded",
    "call",
    "cells",
    "compress",
    "expect_power",
    "has_flags",
    "hookimpl",
    "list_plugins",
    "make_starter",
    "overflow",
    "plus",
    "reduced",
    "require",
    "run",
    "show",
    "solve",
    "spell",
    "train",
]
