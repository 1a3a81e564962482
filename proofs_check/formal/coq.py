"""Asking Coq about a library that has been built: what it assumes, and what its theorems say.

Neither coqc nor coqchk fails on an axiom or on a disabled check, so their reports must be read.
"""

import hashlib
import re
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from proofs_check.formal.build import CoqError, run_tool

# The standard library's real numbers rest on these.
_AXIOMS = {
    "ClassicalDedekindReals.sig_forall_dec",
    "ClassicalDedekindReals.sig_not_dec",
    "Classical_Prop.classic",
    "FunctionalExtensionality.functional_extensionality_dep",
}
_LIBRARY = ("-Q", ".", "Spectral")
_NAME = re.compile(r"[\w']+(?:\.[\w']+)+")


@cache
def version() -> str:
    return subprocess.check_output(["coqc", "-print-version"], text=True).split()[0]


def kernel_faults(folder: Path, modules: Sequence[str]) -> Iterator[str]:
    """Runs coqchk on our modules, and yields their axioms and their disabled checks.

    Args:
        folder: Where the library was built.
        modules: All that were compiled.
    """
    only_ours = [part for module in modules for part in ("-norec", module)]
    report = run_tool(["coqchk", "-silent", "-o", *_LIBRARY, *only_ours], folder)
    sections = re.findall(r"^\* (.*?):([^*]*)", report, re.MULTILINE)
    if "Axioms" not in dict(sections):
        raise CoqError("coqchk gave no list of axioms")
    for heading, body in sections:
        # The standard library's count only where they are used, which `assumptions` shows.
        if ours := [name for name in body.split() if name.startswith("Spectral.")]:
            yield f'coqchk lists {", ".join(ours)} under "{heading}"'


class Toplevel:
    """A running coqtop. It prints terms with no notation and no hidden argument."""

    def __init__(self, process: subprocess.Popen[str], folder: Path, modules: Sequence[str]):
        self._process, self._reply = process, folder / "reply.out"
        self._files = {module.rpartition(".")[2] for module in modules}
        self._definitions: dict[str, str] = {}
        # With no Import, every name of ours is printed with its module.
        self._send(f"Require {' '.join(modules)}")
        self._send("Set Printing All. Set Printing Depth 1000000. Set Printing Width 1000000")

    def assumptions(self, names: Iterable[str]) -> list[str]:
        """What these theorems assume beyond the four axioms."""
        # One walk through all the proofs is much faster than one for each.
        self._send(f"Definition uses := {''.join(f'let x := @{name} in ' for name in names)}I")
        report = re.sub("Fetching opaque proofs .*", "", self._ask("Print Assumptions uses"))
        # A type is indented, and a line such as "f is assumed to be guarded" is not.
        lines = {line.partition(" :")[0] for line in report.splitlines() if line[:1].strip()}
        return sorted(lines - _AXIOMS - {"Axioms:", "Closed under the global context"})

    def statement(self, name: str) -> str:
        return self._ask(f"Check @{name}").partition(":")[2].strip()

    def applies(self, name: str, theorem: str) -> bool:
        """Whether the proof of `name` refers to `theorem`, which is a full name."""
        return any(theorem.endswith(f".{used}") for used in _NAME.findall(self._print(name)))

    def fingerprint(self, name: str) -> str:
        """A hash of a theorem's statement, and of every definition of ours that it reaches."""
        texts, reached = [self.statement(name)], set()
        for text in texts:
            for used in _NAME.findall(text):
                if used not in reached and self._files.intersection(used.split(".")[:-1]):
                    reached.add(used)
                    texts.append(self._print(used))
        return hashlib.sha256("\n".join(map(_plain, texts)).encode()).hexdigest()[:16]

    def _print(self, name: str) -> str:
        if name not in self._definitions:
            self._definitions[name] = self._ask(f"Print Term {name}").partition("\nArguments ")[0]
        return self._definitions[name]

    def _ask(self, question: str) -> str:
        self._send(f'Redirect "{self._reply.stem}" {question}')
        return self._reply.read_text(encoding="utf-8")

    def _send(self, command: str) -> None:
        assert self._process.stdin
        assert self._process.stdout
        # The answer to the second sentence shows that the first has ended.
        print(f"{command}.\nLocate end_of_reply.", file=self._process.stdin, flush=True)
        printed = ""
        while "end_of_reply" not in (line := self._process.stdout.readline()):
            if not line:
                raise CoqError(f"coqtop stopped at `{command:.80}`")
            printed += line
        if "Error" in printed or "Anomaly" in printed:
            raise CoqError(f"coqtop refused `{command:.80}`:\n{printed[-400:]}")


@contextmanager
def toplevel(folder: Path, modules: Sequence[str]) -> Iterator[Toplevel]:
    """A coqtop that has loaded these modules.

    Args:
        folder: Where the library was built.
        modules: All that were compiled.
    """
    with subprocess.Popen(
        ["coqtop", "-q", "-quiet", *_LIBRARY],
        cwd=folder,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    ) as process:
        try:
            yield Toplevel(process, folder, modules)
        finally:
            process.kill()


def _plain(text: str) -> str:
    """Drops the layout, and the outer modules, which are shown only if loaded names clash."""
    return " ".join(_NAME.sub(lambda name: ".".join(name[0].split(".")[-2:]), text).split())
