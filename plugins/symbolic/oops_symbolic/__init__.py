"""Problems about symbols: strings, equations, integrals, proofs, and formulas for data.

Each name is imported when first used, as SymPy is slow to import and `oops --help` loads this.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from oops_symbolic.equations.solver import equation
    from oops_symbolic.fitting.fitter import fit
    from oops_symbolic.integration.integrator import integrate
    from oops_symbolic.logic.proving import prove

__all__ = ["equation", "fit", "integrate", "prove"]
_HOMES = ["equations.solver", "fitting.fitter", "integration.integrator", "logic.proving"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_HOMES[__all__.index(name)]}"), name)
