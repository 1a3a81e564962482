"""The statements of Cassandra's .pomdp format. Line breaks mean nothing in it."""

from dataclasses import dataclass
from functools import cache

from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from verified_spectral.common.errors import InputError

# A word is a heading only if a colon follows and a statement may begin there, so that states and
# actions may be called `start`, `reset` or `R`.
_GRAMMAR = r"""
start: statement*
statement: HEADING ":" words                -> declaration
         | TABLE selectors words            -> entry
selectors: (":" WORD)+
words: WORD*

TABLE.3: /[TOR](?=\s*:)/
HEADING.2: /(start\s+(include|exclude)|[^\s:#]+)(?=\s*:)/i
WORD: /[^\s:#]+/
%ignore /\s+/
%ignore /#[^\n]*/
"""

HEADINGS = (
    "discount",
    "values",
    "states",
    "actions",
    "observations",
    "start",
    "start include",
    "start exclude",
)


@dataclass(frozen=True)
class Statement:
    heading: str
    line: int
    selectors: tuple[Token, ...]
    values: tuple[Token, ...]


def fault(where: Statement | Token, cause: str) -> InputError:
    return InputError(cause, place=f"line {where.line}")


@v_args(inline=True)
class _Statements(Transformer[Token, tuple[Statement, ...]]):
    def HEADING(self, token: Token) -> Token:
        heading = " ".join(token.lower().split())
        if heading not in HEADINGS:
            raise fault(
                token,
                f"{token + ':'!r:.40} is not part of the .pomdp format, whose statements are "
                f"{', '.join(HEADINGS[:6])}, T, O and R",
            )
        return token.update(value=heading)

    def declaration(self, heading: Token, values: tuple[Token, ...]) -> Statement:
        return self.entry(heading, (), values)

    def entry(
        self, heading: Token, selectors: tuple[Token, ...], values: tuple[Token, ...]
    ) -> Statement:
        return Statement(str(heading), heading.line or 1, selectors, values)

    def start(self, *items: object) -> tuple[object, ...]:
        return items

    selectors = words = start


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", transformer=_Statements())


def parse_statements(text: str) -> tuple[Statement, ...]:
    try:
        statements: tuple[Statement, ...] = _parser().parse(text)  # type: ignore[assignment]
    except UnexpectedInput as error:
        token = getattr(error, "token", None)
        if token is not None and token.type == "$END":
            cause = "the file ends in the middle of a statement"
        else:
            found = text[error.pos_in_stream or 0 :][:40].split(maxsplit=1)[0]
            cause = f"did not expect {found!r} here; a statement is like 'T: action : state ...'"
        raise InputError(cause, place=f"line {error.line}") from None
    return statements
