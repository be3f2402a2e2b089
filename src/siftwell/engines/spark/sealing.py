"""Tasks hold the keys of storage, and Spark writes plans and settings to its logs. So tasks travel encrypted.

The key to them is a file of the session, which Spark hands to the executors.
"""

from __future__ import annotations

import pickle
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from cryptography.fernet import Fernet

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

_FILE = "siftwell.key"


def shared_key(spark: SparkSession) -> bytes:
    key = Fernet.generate_key()
    with TemporaryDirectory() as folder:
        (path := Path(folder, _FILE)).write_bytes(key)
        spark.addArtifact(str(path), file=True)
    return key


def sealed(function: Callable[..., Any], key: bytes) -> Callable[..., Any]:
    from pyspark import cloudpickle

    return partial(_call, Fernet(key).encrypt(cloudpickle.dumps(function)))


def _call(token: bytes, *arguments: object) -> Any:
    return _opened(token)(*arguments)


@lru_cache(16)
def _opened(token: bytes) -> Any:
    from pyspark import SparkFiles

    return pickle.loads(Fernet(Path(SparkFiles.get(_FILE)).read_bytes()).decrypt(token))
