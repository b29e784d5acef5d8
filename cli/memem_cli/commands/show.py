from memem import Memem
from memem_cli.notes_view import print_whole
from memem_cli.options import Group, Json, NoteId
from memem_cli.output import print_json

GROUP = Group.DAILY


def command(note_id: NoteId, as_json: Json = False) -> None:
    """Show one note, with its evidence.

    Example: `memem show a1b2c3d4`
    """
    note = Memem.open().get(note_id)
    (print_json if as_json else print_whole)(note)
