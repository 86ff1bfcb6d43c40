"""Names a target. An address is plain data, so it can be sent to another process."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .._errors import CannotRun, encodable
from .._secrets import Secrets, secrets_of_command


@dataclass(frozen=True)
class Address:
    kind: str
    """The flag that names it: target, exec or url."""
    text: str | None
    """None stands for every installed entry point."""
    folder: Path
    python: str | None = None
    headers: tuple[str, ...] = ()
    name: str = ""
    """What the config calls it, if it is one of the config's named targets."""
    import_paths: tuple[str, ...] = ()
    """Folders in which a Python target's imports are looked for first, as pytest's are."""
    environment: tuple[tuple[str, str], ...] = ()
    """Names and values that a module's or a program's process gets on top of the kit's own."""
    is_old: bool = field(default=False, compare=False)
    """Whether it is OLD in a comparison, whose installs may be older than their source."""

    def __post_init__(self) -> None:
        if self.kind == "url" and set("@?#") & set(self.text or ""):
            raise CannotRun(
                "--url is shown in reports, so it may hold no password or query. Use --header."
            )

    @property
    def label(self) -> str:
        return encodable(self.name or self.shown_text or "installed targets")

    @property
    def shown_text(self) -> str:
        """The text as it may be shown or stored, with a command's secrets redacted."""
        text = self.text or ""
        return Secrets(self.secrets, environment={}).redacted(text) if self.kind == "exec" else text

    @property
    def secrets(self) -> list[str]:
        """The secrets that a command holds."""
        return list(secrets_of_command(self.text or "")) if self.kind == "exec" else []


def split_target(text: str | None) -> tuple[str, str]:
    """Return the module, and the function if one is named."""
    name, _, function = (text or "").rpartition(":")
    if name and function.replace(".", "_").replace("$", "_").isidentifier():
        return name, function
    return text or "", ""


def label_of(addresses: Sequence[Address]) -> str:
    """Return what a report calls one target, or an old one and a new one."""
    labels = [address.label for address in addresses]
    if len(labels) == 2 and labels[0] == labels[1]:
        return f"{labels[0]} (OLD -> NEW)"
    return " -> ".join(labels)
