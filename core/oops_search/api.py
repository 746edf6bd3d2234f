"""The public names, which `oops_search` hands out."""

from oops_search.authoring.checking import check_plugin
from oops_search.authoring.findings import Finding, PluginCheck
from oops_search.authoring.scaffold import new_plugin
from oops_search.builtin.reals import reals
from oops_search.errors import ClusterError, InputError, unknown
from oops_search.examples.files import file_label, read_text
from oops_search.examples.limits import MAX_ARGUMENTS
from oops_search.examples.measurements import Measurements, read_measurements
from oops_search.examples.messages import located
from oops_search.examples.model import Example, Examples, has_flags
from oops_search.export.sandbox import Sandbox
from oops_search.inspecting import compress, show
from oops_search.inverting.inquiry import LAST_BITS, Found, Givens, Inquiry
from oops_search.inverting.inversion import Inversion, invert
from oops_search.inverting.optimisation import Improvement, Optimum, maximize
from oops_search.inverting.trials import Algorithm
from oops_search.learning.compression import Compression
from oops_search.learning.learner import Learner
from oops_search.learning.records import Answer, Lesson
from oops_search.listing import list_plugins
from oops_search.machine.blocks import Returned
from oops_search.machine.floats import as_float, dot, window
from oops_search.machine.instruction import InstructionSet
from oops_search.machine.machine import Case, Machine
from oops_search.machine.parts import STACK_CELLS, AuxStack, Clock, DataStack, Journal
from oops_search.machine.state import (
    Cells,
    Reals,
    State,
    cells,
    overflow,
    path,
    require,
    shared,
    table,
)
from oops_search.machine.syntax import Node
from oops_search.machine.terms import Function, Term, call, plus, spell
from oops_search.machine.values import FLOAT, INT, Bools, Builder, Kind, List, bounded, expect_power
from oops_search.machine.verifier import Verifier
from oops_search.plugins.framings import Draft, Family, Framing, Match, reduced
from oops_search.plugins.hooks import hookimpl
from oops_search.plugins.offers import Exercises, Framer, LanguageSpec, Problem, SequenceFile
from oops_search.plugins.pictures import Box, Curve, Film, Painter, Plot, Points, Subject, Tree
from oops_search.plugins.registry import Plugin, Registry
from oops_search.reporting import report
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
    "FLOAT",
    "INT",
    "LAST_BITS",
    "MAX_ARGUMENTS",
    "MAX_VALUE",
    "STACK_CELLS",
    "TEXTBOOK",
    "Algorithm",
    "Answer",
    "AuxStack",
    "Bools",
    "Box",
    "Builder",
    "Case",
    "Cells",
    "Clock",
    "ClusterError",
    "Compression",
    "Curve",
    "DataStack",
    "Draft",
    "Example",
    "Examples",
    "Exercises",
    "Explanation",
    "Family",
    "Film",
    "Find",
    "Finding",
    "Found",
    "Framer",
    "Framing",
    "Function",
    "Givens",
    "Improvement",
    "InputError",
    "Inquiry",
    "InstructionSet",
    "Inversion",
    "Journal",
    "Kind",
    "LanguageSpec",
    "Learner",
    "Learning",
    "Lesson",
    "List",
    "Machine",
    "Match",
    "Measurements",
    "Node",
    "Optimum",
    "Painter",
    "Plot",
    "Plugin",
    "PluginCheck",
    "Points",
    "Prior",
    "Problem",
    "Progress",
    "Reals",
    "Registry",
    "Result",
    "Returned",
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
    "Subject",
    "Targets",
    "Term",
    "TimeUp",
    "TrainingResult",
    "Tree",
    "Verifier",
    "Vocabulary",
    "Workers",
    "as_float",
    "bounded",
    "call",
    "cells",
    "check_plugin",
    "compress",
    "dot",
    "expect_power",
    "file_label",
    "has_flags",
    "hookimpl",
    "invert",
    "list_plugins",
    "located",
    "make_starter",
    "maximize",
    "new_plugin",
    "overflow",
    "path",
    "plus",
    "read_measurements",
    "read_text",
    "reals",
    "reduced",
    "report",
    "require",
    "run",
    "shared",
    "show",
    "solve",
    "spell",
    "table",
    "train",
    "unknown",
    "window",
]
