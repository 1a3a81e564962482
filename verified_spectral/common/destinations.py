"""Checks on output paths, made before the long work that ends in writing them."""

import os
import stat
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
    try:
        # A pipe or a device is written in place. Any other file is replaced within its folder.
        written = os.path.dirname(target) if stat.S_ISREG(os.stat(path).st_mode) else path
    except FileNotFoundError:
        written = os.path.dirname(target)
    except OSError as error:
        return error.strerror
    if not os.path.exists(written):
        return "its folder does not exist"
    return None if os.access(written, os.W_OK) else "permission denied"
