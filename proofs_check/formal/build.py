"""Building the Coq library from clean, and the proved checker, once, into the user's cache."""

import hashlib
import os
import platform
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from verified_spectral.common.errors import InputError

LIBRARY = Path(__file__).resolve().parent
PROGRAM = "proved-checker"

_INSTALL = "On Debian or Ubuntu: apt-get install coq libzarith-ocaml-dev make"


class CoqError(InputError):
    """One of Coq's tools refused the library."""


def modules() -> dict[str, Path]:
    """Each Coq file, relative to `LIBRARY`, by its full name in Coq."""
    proofs = sorted(path.relative_to(LIBRARY) for path in LIBRARY.rglob("*.v"))
    return {".".join(["Spectral", *path.with_suffix("").parts]): path for path in proofs}


def sources() -> list[Path]:
    """The files that a build reads, relative to `LIBRARY`."""
    return [Path("Makefile"), Path("driver.ml"), *modules().values()]


def missing_tools() -> list[str]:
    """What a build needs and this computer lacks."""
    tools = ("coqc", "coqchk", "coqdep", "coqtop", "ocamlfind", "make")
    missing = [name for name in tools if not shutil.which(name)]
    query = ["ocamlfind", "query", "zarith"]
    if "ocamlfind" not in missing and subprocess.run(query, capture_output=True).returncode:
        missing.append("OCaml's zarith")
    return missing


def require_tools() -> None:
    """Raises an `InputError` that says what to install, if anything is missing."""
    if missing := missing_tools():
        raise InputError(f"this needs Coq 8.16, and cannot find {', '.join(missing)}. {_INSTALL}")


def run_tool(command: Sequence[str], folder: Path) -> str:
    """All that the command prints in that folder. Raises `CoqError` if it fails."""
    done = subprocess.run(
        command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        cause = "\n".join(done.stderr.splitlines()[-12:])
        raise CoqError(f"the Coq library, which is written for Coq 8.16, did not build:\n{cause}")
    return done.stdout + done.stderr


def make(folder: Path, *targets: str) -> None:
    """Builds from clean, so that Coq checks every proof that the targets rest on.

    Args:
        folder: An empty folder, into which the sources are copied.
        targets: Targets of the library's Makefile.
    """
    for source in sources():
        (folder / source).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(LIBRARY / source, folder / source)
    run_tool(["make", "--silent", f"--jobs={min(os.cpu_count() or 1, 4)}", *targets], folder)


def checker_program(notify: Callable[[str], object] | None = None) -> Path:
    """The proved checker, which is built if the cache has none from these very sources.

    Args:
        notify: Receives a sentence before a build starts.
    """
    program = _cached_program()
    if os.path.exists(program):
        return program
    require_tools()
    if notify:
        notify(
            f"Checking the proofs and building the checker into {program.parent}. "
            "This is done once."
        )
    try:
        program.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=program.parent) as folder:
            make(Path(folder), PROGRAM)
            keep_checker(Path(folder))
    except OSError as error:
        cause = f"cannot build there: {error.strerror}. Set XDG_CACHE_HOME to another folder"
        raise InputError(cause, file=program.parent) from None
    return program


def keep_checker(folder: Path) -> None:
    """Copies the proved checker that was built in this folder into the cache."""
    program = _cached_program()
    program.parent.mkdir(parents=True, exist_ok=True)
    # Each copy ends in one rename, so several builds may run at once.
    with tempfile.TemporaryDirectory(dir=program.parent) as beside:
        os.replace(shutil.copy(folder / PROGRAM, beside), program)


def _cached_program() -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "verified-spectral")
    digest = hashlib.sha256()
    for source in sources():
        digest.update(source.as_posix().encode() + b"\0" + (LIBRARY / source).read_bytes() + b"\0")
    return cache.absolute() / f"{PROGRAM}-{platform.machine()}-{digest.hexdigest()[:32]}"
