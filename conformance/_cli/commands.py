"""The commands, by name."""

import click

from .audit import audit
from .compare import compare
from .learn import explain, list_
from .runs import check, replay
from .write import export, init, render


@click.group(
    context_settings={"help_option_names": ["-h", "--help"]},
    invoke_without_command=True,
    subcommand_metavar="COMMAND [ARGS]...",
)
@click.version_option(package_name="lastcent", message="lastcent %(version)s")
@click.pass_context
def lastcent(context: click.Context) -> None:
    """Check code that handles money against exact oracles.

    Exit status: 0 pass, 1 fail, 2 could not run, 3 inconclusive, 130 interrupted.
    """
    # Some versions of click end a bare command with status 0, which a gate would take for a pass.
    if context.invoked_subcommand is None:
        raise click.UsageError(f"Name a command.\n\n{context.get_help().partition(chr(10) * 2)[2]}")


for _command in (check, replay, compare, audit, list_, explain, init, export, render):
    lastcent.add_command(_command)
