"""The public names, which `oops_search` hands out."""

from oops_search.errors import InputError
from oops_search.machine.instruction import InstructionSet
from oops_search.machine.machine import Case, Machine
from oops_search.machine.parts import STACK_CELLS, AuxStack, Clock, DataStack, Journal
from oops_search.machine.state import Cells, State, cells, overflow, require
from oops_search.machine.values import Builder, Kind, List
from oops_search.machine.verifier import Verifier
from oops_search.plugins.hooks import hookimpl
from oops_search.plugins.offers import LanguageSpec, Problem, SequenceFile, larger_sizes
from oops_search.plugins.registry import Registry
