"""Checks on output paths, made before the long work that ends in writing them."""

import os
import tempfile
from collections.abc import Iterable

from verified_spectral.common.errors import InputError
from verified_spectral.common.files import PathLike


def require_writable(*outputs: PathLike | None, inputs: Iterable[PathLike | None] = ()) -> None:
    """Each output must be writable, and be neither an input nor another output."""
    taken = {os.path.realpath(path) for path in inputs if path is not None and os.path.isfile(path)}
    for path in outputs:
        if path is None:
            continue
        target = os.path.realpath(path)
        if obstacle := _obstacle(path, target):
            raise InputError(f"cannot write it: {obstacle}", file=path)
        if target in taken:
            raise InputError("this command also uses that file; choose another name", file=path)
        taken.add(target)


def _obstacle(path: PathLike, target: str) -> str | None:
    if os.path.isdir(target):
        return "it is a folder"
    if os.path.exists(path) and not os.path.isfile(path):
        # Opening and closing a pipe would end its reader's input.
        return None
    folder, name = os.path.split(target)
    if not os.path.isdir(folder):
        return "its folder does not exist"
    try:
        with tempfile.TemporaryDirectory(prefix=".", dir=folder) as scratch:
            open(os.path.join(scratch, name), "xb").close()
    except OSError as error:
        return error.strerror or str(error)
    return None
