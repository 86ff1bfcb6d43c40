"""The ways in which a run ends early."""

from ._secrets import Secrets


class CannotRun(Exception):
    """The check could not be made. The message gives the cause and the next step."""

    def __str__(self) -> str:
        return encodable(Secrets().redacted(super().__str__()))


def encodable(text: str) -> str:
    """Return the text without surrogates, which a path that the locale cannot decode holds."""
    try:
        return text.encode(errors="surrogateescape").decode(errors="backslashreplace")
    except UnicodeError:
        return text.encode(errors="backslashreplace").decode()


class Interrupted(BaseException):
    """The user asked to stop. Not an Exception, so that Hypothesis lets it through."""


class OutOfTime(Exception):
    """A stage's budget ended in the middle of its work."""
