"""A command for each operation, and `serve`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from inspect import cleandoc
from itertools import pairwise
from typing import Any

import click
from click.core import ParameterSource

from sqerr import __version__, errors
from sqerr.cli import flags
from sqerr.cli.config import read_config
from sqerr.cli.exits import BAD_INPUT, OTHER_FAILURE
from sqerr.cli.reports import remove_stale_report
from sqerr.operations import NAMES, operation_named
from sqerr.operations.base import Operation
from sqerr.present.labels import printable
from sqerr.schema.requests import Request
from sqerr.tables.text_options import text_fields


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*self.commands, *NAMES]

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return _command(operation_named(name)) if name in NAMES else self.commands.get(name)


class _Command(click.Command):
    def __init__(self, *arguments: Any, model: type[Request] | None = None, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._model = model

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # Before click looks at the flags, since a mistyped one ends the run too.
        is_a_run = not set(ctx.help_option_names) & set(args)
        if is_a_run and "report" in self._flags:
            for name in _values_of("--report", args):
                remove_stale_report(name)
        self._refuse_a_flag_as_a_value(ctx, args)
        if is_a_run and self._model and (names := list(_values_of("--config", args))):
            if len(names) > 1:
                raise click.UsageError("Option '--config' is given more than once.", ctx)
            with self._explaining_failures(ctx):
                ctx.default_map = read_config(names[0], ctx, self._model)
            ctx.meta["config"] = names[0]
        try:
            return super().parse_args(ctx, args)
        except click.NoSuchOption as error:  # click suggests up to three, and hidden ones too
            shown = [each for each in self.get_params(ctx) if not getattr(each, "hidden", True)]
            spellings = [word for each in shown for word in each.opts + each.secondary_opts]
            near = errors.nearest(error.option_name, spellings)
            choices = [near] if near else None
            raise click.NoSuchOption(error.option_name, possibilities=choices, ctx=ctx) from None

    def _refuse_a_flag_as_a_value(self, ctx: click.Context, words: list[str]) -> None:
        """After an unset shell variable, click would take the next flag, perhaps a rule."""
        options = [each for each in self.params if isinstance(each, click.Option)]
        is_switch = {word: one.is_flag for one in options for word in one.opts + one.secondary_opts}
        for word, following in pairwise(words):
            needs_a_value = word in is_switch and not is_switch[word]
            if needs_a_value and following.partition("=")[0] in is_switch:
                raise click.UsageError(f"Option '{word}' requires an argument.", ctx)

    def invoke(self, ctx: click.Context) -> Any:
        with self._explaining_failures(ctx):
            return super().invoke(ctx)

    @contextmanager
    def _explaining_failures(self, ctx: click.Context) -> Iterator[None]:
        try:
            yield
            return
        except errors.SqerrError as error:
            configured = {
                key: ctx.meta["config"]
                for key in ctx.default_map or ()
                if ctx.get_parameter_source(key) is ParameterSource.DEFAULT_MAP
            }
            message = flags.in_flag_terms(error, self._flags, configured)
            code = OTHER_FAILURE if isinstance(error, errors.NOT_THE_INPUT) else BAD_INPUT
        except BrokenPipeError:
            sys.exit(OTHER_FAILURE)
        except (Exception, KeyboardInterrupt) as error:
            message = f"{type(error).__name__}: {errors.clipped(str(error), 300)}"
            code = OTHER_FAILURE
        click.echo(f"sqerr: {printable(message)}", err=True)
        sys.exit(code)

    @property
    def _flags(self) -> set[str | None]:
        return {parameter.name for parameter in self.params if isinstance(parameter, click.Option)}


def _values_of(flag: str, words: list[str]) -> Iterator[str]:
    for word, following in pairwise([*words, ""]):
        if word == flag:
            yield following
        elif word.startswith(f"{flag}="):
            yield word.removeprefix(f"{flag}=")


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="sqerr")
def sqerr() -> None:
    """Evaluate regression models by squared error.

    \b
    Example:
      sqerr score examples/fertility.csv --y-true fertility --y-pred boosted

    Exit codes: 0 done, 1 gate failed, 2 bad input or usage, 3 any other failure.
    """


@sqerr.command(
    cls=_Command, epilog="\b\nExample:\n  SQERR_TOKEN=secret sqerr serve --host 0.0.0.0 --workers 4"
)
@click.option("--host", help="The address to listen on. [SQERR_HOST; default: 127.0.0.1]")
@click.option("--port", type=int, help="[SQERR_PORT; default: 8000]")
@click.option(
    "--workers",
    type=int,
    help="Processes. [SQERR_WORKERS; default: what fits the CPU and memory limits]",
)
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
    help="Until a stalled connection is dropped. [SQERR_BODY_TIMEOUT; default: 20]",
)
def serve(**given: Any) -> None:
    """Serve the operations over HTTP.

    With SQERR_TOKEN set, callers need it as a bearer token. An address other than loopback needs
    either that or SQERR_ALLOW_ANONYMOUS=true.
    """
    from sqerr.server.settings import Settings
    from sqerr.web import serving

    serving.serve(Settings.for_serving(**given))


def _run(operation: Operation[Any, Any], /, **given: Any) -> None:
    from sqerr.cli.running import CommandOptions, run

    model: type[Request] = operation.request
    words = {}
    for name in text_fields(model):
        value = given.pop(name)
        if isinstance(value, bool):
            words[name] = [str(value)]
        elif value:
            words[name] = list(value)
    run(operation, CommandOptions(**given), words)


def _command(operation: Operation[Any, Any]) -> click.Command:
    # \b keeps click from reflowing a formula.
    paragraphs = cleandoc(operation.compute.__doc__ or "").replace("`", "").split("\n\n")
    return _Command(
        operation.name,
        model=operation.request,
        callback=partial(_run, operation),
        params=flags.parameters(operation),
        help="\n\n".join(f"\b\n{text}" if text.startswith(" ") else text for text in paragraphs),
        short_help=operation.summary,
        epilog=f"\b\nExample:\n  sqerr {operation.name} {operation.command_example}",
    )
