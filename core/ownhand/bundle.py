"""Where trained models are kept, and their file format: named arrays with a version, never a pickle."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from ownhand.errors import StyleError
from ownhand.files import replacing

BUNDLED = Path(__file__).parent / "models"


def model_path(name: str) -> Path:
    """The file in the folder that `OWNHAND_MODELS` names, which an operator built; else the bundled one."""
    return Path(os.environ.get("OWNHAND_MODELS") or BUNDLED) / name


def save_arrays(path: Path, version: int, arrays: Mapping[str, Any]) -> None:
    with replacing(path) as file:
        np.savez_compressed(file, version=version, **arrays)


def load_arrays(path: Path, version: int) -> dict[str, NDArray[Any]]:
    try:
        with np.load(path, allow_pickle=False) as file:
            arrays = dict(file)
        found = int(arrays.pop("version"))
    except (BadZipFile, EOFError, KeyError, ValueError):
        raise StyleError(f"{path}: not an Ownhand model, or cut off") from None
    if found != version:
        raise StyleError(f"{path}: the model has format {found} and this release reads {version}")
    return arrays
