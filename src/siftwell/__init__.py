"""Siftwell takes messy tables to trusted ones."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from siftwell.api.datasets import Dataset
    from siftwell.api.duplicates import dedupe, save_choices
    from siftwell.api.files import convert
    from siftwell.api.labels import LabelRules
    from siftwell.api.profiles import profile
    from siftwell.api.queries import query
    from siftwell.api.review import ReviewSet
    from siftwell.api.spaces import Environment, Space, View
    from siftwell.api.stores import DuplicateStore
    from siftwell.api.systems import System
    from siftwell.api.tags import Tags
    from siftwell.api.workflows import check, run
    from siftwell.automation.interface import Automations, Runs, Scheduler, Server
    from siftwell.backups.making import backup
    from siftwell.backups.restoring import restore
    from siftwell.datasets.changes import SchemaChanged
    from siftwell.erasure.interface import Erasures
    from siftwell.errors import DataError, ExternalError, SiftwellError, WorkflowError
    from siftwell.runs.result import GateClosed, Result
    from siftwell.workflow.templates import from_template, templates

__version__ = "0.1.0"
__all__ = [
    "Automations",
    "DataError",
    "Dataset",
    "DuplicateStore",
    "Environment",
    "Erasures",
    "ExternalError",
    "GateClosed",
    "LabelRules",
    "Result",
    "ReviewSet",
    "Runs",
    "Scheduler",
    "SchemaChanged",
    "Server",
    "SiftwellError",
    "Space",
    "System",
    "Tags",
    "View",
    "WorkflowError",
    "backup",
    "check",
    "convert",
    "dedupe",
    "from_template",
    "profile",
    "query",
    "restore",
    "run",
    "save_choices",
    "templates",
]
_MODULES = {
    "api.datasets": ["Dataset"],
    "api.duplicates": ["dedupe", "save_choices"],
    "api.files": ["convert"],
    "api.labels": ["LabelRules"],
    "api.profiles": ["profile"],
    "api.review": ["ReviewSet"],
    "api.queries": ["query"],
    "api.spaces": ["Environment", "Space", "View"],
    "api.stores": ["DuplicateStore"],
    "api.systems": ["System"],
    "api.tags": ["Tags"],
    "api.workflows": ["check", "run"],
    "automation.interface": ["Automations", "Runs", "Scheduler", "Server"],
    "backups.making": ["backup"],
    "backups.restoring": ["restore"],
    "datasets.changes": ["SchemaChanged"],
    "erasure.interface": ["Erasures"],
    "errors": ["DataError", "ExternalError", "SiftwellError", "WorkflowError"],
    "runs.result": ["GateClosed", "Result"],
    "workflow.templates": ["from_template", "templates"],
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `siftwell --help` does not wait for the engine."""
    if name not in __all__:
        raise AttributeError(f"module 'siftwell' has no attribute {name!r}")
    module = next(module for module, names in _MODULES.items() if name in names)
    return getattr(import_module(f"siftwell.{module}"), name)
