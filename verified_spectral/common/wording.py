"""Small pieces of English for messages."""


def counted(number: int, noun: str) -> str:
    """The number and the noun, in the plural where that is due: "1 list", "1,200 lists"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
