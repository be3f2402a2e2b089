"""Siftwell takes messy tables to trusted ones."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from siftwell.api import check, convert, run
    from siftwell.errors import DataError, SiftwellError, WorkflowError
    from siftwell.runs.result import GateClosed, Result

__version__ = "0.1.0"
__all__ = ["DataError", "GateClosed", "Result", "SiftwellError", "WorkflowError", "check", "convert", "run"]


def __getattr__(name: str) -> Any:
    """Import on first use, so that `siftwell --help` does not wait for the engine."""
    if name not in __all__:
        raise AttributeError(f"module 'siftwell' has no attribute {name!r}")
    module = "errors" if name.endswith("Error") else "runs.result" if name[0].isupper() else "api"
    return getattr(import_module(f"siftwell.{module}"), name)
