"""Building the proved checker from the Coq sources, once, into the user's cache."""

import hashlib
import os
import platform
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from verified_spectral.common.errors import InputError

LIBRARY = Path(__file__).resolve().parent

_PROGRAM = "proved-checker"
_INSTALL = "On Debian or Ubuntu: apt-get install coq libzarith-ocaml-dev make"


def sources() -> list[Path]:
    """The files that a build reads, relative to `LIBRARY`."""
    proofs = sorted(path.relative_to(LIBRARY) for path in LIBRARY.rglob("*.v"))
    return [Path("Makefile"), Path("driver.ml"), *proofs]


def missing_tools() -> list[str]:
    """What a build needs and this computer lacks."""
    missing = [name for name in ("coqc", "coqdep", "ocamlfind", "make") if not shutil.which(name)]
    query = ["ocamlfind", "query", "zarith"]
    if "ocamlfind" not in missing and subprocess.run(query, capture_output=True).returncode:
        missing.append("OCaml's zarith")
    return missing


def require_tools() -> None:
    """Raises an `InputError` that says what to install, if anything is missing."""
    if missing := missing_tools():
        raise InputError(f"this needs Coq 8.16, and cannot find {', '.join(missing)}. {_INSTALL}")


def make(folder: Path, target: str) -> None:
    """Builds from clean, so that Coq checks every proof that the target rests on.

    Args:
        folder: An empty folder, into which the sources are copied.
        target: A target of the library's Makefile.
    """
    for source in sources():
        (folder / source).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(LIBRARY / source, folder / source)
    command = ["make", "--silent", f"--jobs={min(os.cpu_count() or 1, 4)}", target]
    built = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if built.returncode:
        cause = "\n".join(built.stderr.splitlines()[-12:])
        raise InputError(f"the Coq library, which is written for Coq 8.16, did not build:\n{cause}")


def checker_program(notify: Callable[[str], object] | None = None) -> Path:
    """The proved checker, which is built if the cache has none from these very sources.

    Args:
        notify: Receives a sentence before a build starts.
    """
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "verified-spectral")
    program = cache.absolute() / f"{_PROGRAM}-{platform.machine()}-{_sources_hash()}"
    if os.path.exists(program):
        return program
    require_tools()
    if notify:
        notify(f"Checking the proofs and building the checker into {cache}. This is done once.")
    try:
        cache.mkdir(parents=True, exist_ok=True)
        # Each build has its own folder and ends in one rename, so several may run at once.
        with tempfile.TemporaryDirectory(dir=cache) as folder:
            make(Path(folder), _PROGRAM)
            Path(folder, _PROGRAM).replace(program)
    except OSError as error:
        cause = f"cannot build there: {error.strerror}. Set XDG_CACHE_HOME to another folder"
        raise InputError(cause, file=cache) from None
    return program


def _sources_hash() -> str:
    digest = hashlib.sha256()
    for source in sources():
        digest.update(source.as_posix().encode() + b"\0" + (LIBRARY / source).read_bytes() + b"\0")
    return digest.hexdigest()[:32]
