"""A command for each operation, and `serve`."""

import os
import sys
from functools import partial
from inspect import cleandoc
from typing import Any

import click

from sqerr import __version__, errors
from sqerr.cli import flags
from sqerr.operations import OPERATIONS
from sqerr.operations.base import Operation
from sqerr.present.terminal import printable

GATE_FAILED, BAD_INPUT, OTHER_FAILURE = 1, 2, 3


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        """Exit code 1 is for a failed gate alone, so nothing else may end in Python's default."""
        arguments = list(ctx.args)
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit):
            raise
        except errors.SqerrError as error:
            message = flags.in_flag_terms(error, arguments)
            code = OTHER_FAILURE if isinstance(error, errors.NOT_THE_INPUT) else BAD_INPUT
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(OTHER_FAILURE)
        except (Exception, KeyboardInterrupt) as error:
            message, code = (
                f"{type(error).__name__}: {errors.clipped(str(error), 300)}",
                OTHER_FAILURE,
            )
        click.echo(f"sqerr: {printable(message)}", err=True)
        sys.exit(code)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="sqerr")
def sqerr() -> None:
    """Evaluate regression models by squared error.

    \b
    Example:
      sqerr score examples/fertility.csv --y-true fertility --y-pred boosted

    Exit codes: 0 done, 1 gate failed, 2 bad input or usage, 3 any other failure.
    """


@sqerr.command(epilog="\b\nExample:\n  SQERR_TOKEN=secret sqerr serve --host 0.0.0.0 --workers 4")
@click.option("--host", help="The address to listen on. [SQERR_HOST; default: 127.0.0.1]")
@click.option("--port", type=int, help="[SQERR_PORT; default: 8000]")
@click.option("--workers", type=int, help="Processes. [SQERR_WORKERS; default: the CPU quota]")
@click.option("--max-body", metavar="SIZE", help="[SQERR_MAX_BODY; default: 256MiB]")
@click.option(
    "--max-in-flight",
    metavar="SIZE",
    help="The bodies that a worker holds together. [SQERR_MAX_IN_FLIGHT; default: 96MiB]",
)
@click.option(
    "--body-timeout",
    type=float,
    metavar="SECONDS",
    help="Until a stalled body is dropped. [SQERR_BODY_TIMEOUT; default: 20]",
)
def serve(**given: Any) -> None:
    """Serve the operations over HTTP.

    With SQERR_TOKEN set, callers need it as a bearer token. An address other than loopback needs
    either that or SQERR_ALLOW_ANONYMOUS=true.
    """
    from sqerr.web import server
    from sqerr.web.settings import Settings

    settings, own_pid = Settings.for_serving(**given), os.getpid()
    try:
        server.serve(settings)
    except SystemExit as stop:
        # Forked workers leave through here too, and gunicorn reads their codes.
        if stop.code and os.getpid() == own_pid:
            sys.exit(OTHER_FAILURE)
        raise


def _run(operation: Operation[Any, Any], /, **given: Any) -> None:
    from sqerr.cli.running import run

    if not run(operation, given):
        sys.exit(GATE_FAILED)


def _command(operation: Operation[Any, Any]) -> click.Command:
    # \b keeps click from reflowing a formula.
    paragraphs = cleandoc(operation.compute.__doc__ or "").replace("`", "").split("\n\n")
    return click.Command(
        operation.name,
        callback=partial(_run, operation),
        params=flags.parameters(operation),
        help="\n\n".join(f"\b\n{text}" if text.startswith(" ") else text for text in paragraphs),
        short_help=operation.summary,
        epilog=f"\b\nExample:\n  sqerr {operation.name} {operation.command_example}",
    )


for _operation in OPERATIONS:
    sqerr.add_command(_command(_operation))
