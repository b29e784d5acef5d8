from typing import Annotated

import typer

from memem import Memem
from memem.notes.finding import is_id
from memem_cli.corrections_view import report
from memem_cli.options import Group, Json

GROUP = Group.CORRECT


def command(
    names: Annotated[
        list[str],
        typer.Argument(metavar="ID…", help="Ids, or words that find one note or passage."),
    ],
    quote: Annotated[
        str, typer.Option(help="With a passage's id: its words, to spare the rest of its session.")
    ] = "",
    as_json: Json = False,
) -> None:
    """Stop telling notes or passages, at once. `memem undo` brings them back.

    Example: `memem forget a1b2c3d4`, or `memem forget "upload limit"`
    """
    is_one_phrase = not any(is_id(name) or " " in name.strip() for name in names)
    results = Memem.open().forget([" ".join(names)] if is_one_phrase else names, quote=quote)
    report(results, as_json, "forgotten")
