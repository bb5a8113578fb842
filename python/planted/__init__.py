"""Finds the hidden direction in high-dimensional data.

`SpikeRecovery` finds a rank-one signal under noise, with the help of a `Prior`.
`SingleIndexRegressor` and `SingleIndexClassifier` fit y = link(x . theta) to a table. `sgd`,
`two_layer`, `landscape`, `plan`, `simulate` and `sweep` are the commands of the same names.
"""

from ._calls import PlantedWarning
from ._classifier import SingleIndexClassifier
from ._experiments import landscape, plan, sgd, simulate, sweep, two_layer
from ._library import library as _library
from ._prior import Prior
from ._regressor import SingleIndexRegressor
from ._results import Result
from ._spike import SpikeRecovery

__version__: str = _library.planted_version().decode()
__all__ = [
    "PlantedWarning",
    "Prior",
    "Result",
    "SingleIndexClassifier",
    "SingleIndexRegressor",
    "SpikeRecovery",
    "landscape",
    "plan",
    "sgd",
    "simulate",
    "sweep",
    "two_layer",
]

# Pickles name these places, so the private modules stay free to move.
for _name in __all__:
    globals()[_name].__module__ = __name__
