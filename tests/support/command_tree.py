"""The CLI's commands, for the generated page and the compatibility test."""

import inspect

import typer

from memem_cli.app import build
from memem_cli.options import Group

_INTRODUCTION = """# Commands

Generated from `memem --help` by `nox -s docs`.

With `--json`, a command prints JSON and nothing else. An error is one line on stderr, with the
cause and the remedy, and a non-zero exit. An `ID` may be the start of an id.
"""


def commands(group=None, prefix="memem"):
    """Each command and subcommand, by its full name."""
    for name, command in (group or typer.main.get_command(build())).commands.items():
        yield f"{prefix} {name}", command
        if hasattr(command, "commands"):
            yield from commands(command, f"{prefix} {name}")


def is_option(parameter):
    return parameter.param_type_name == "option"


def page():
    groups, panel = {group.value: [] for group in Group}, None
    for name, command in commands():
        panel = command.rich_help_panel if name.count(" ") == 1 else panel
        groups[panel].append(_section(name, command))
    return "\n".join([_INTRODUCTION, *(f"## {g}\n\n" + "\n".join(s) for g, s in groups.items())])


def _section(name, command):
    shown = [parameter for parameter in command.params if not parameter.hidden]
    arguments = [_argument(parameter) for parameter in shown if not is_option(parameter)]
    rows = [_row(parameter) for parameter in shown if parameter.help]
    table = ["| | |\n|---|---|\n" + "\n".join(rows)] if rows else []
    heading = f"### `{' '.join([name, *arguments])}`"
    return "\n\n".join([heading, inspect.cleandoc(command.help), *table]) + "\n"


def _argument(parameter):
    name = parameter.metavar or parameter.name.upper()
    return name if parameter.required or "[" in name else f"[{name}]"


def _row(parameter):
    names = [*parameter.opts, *parameter.secondary_opts]
    if not is_option(parameter):
        label = _argument(parameter)
    else:
        value = "" if parameter.is_flag else f" {parameter.metavar or parameter.name.upper()}"
        label = ", ".join(names) + value
    has_default = type(parameter.default) in (int, float, str) and parameter.default != ""
    default = f" Default: `{parameter.default}`." if has_default else ""
    return f"| `{label}` | {parameter.help.replace('|', '/')}{default} |"
