from memem import Memem
from memem_cli import options
from memem_cli.notes_view import print_brief
from memem_cli.output import print_json, say

GROUP = options.Group.FIND


def command(
    query: options.Query,
    limit: options.Limit = 10,
    project: options.Project = None,
    type: options.Type = None,
    tag: options.Tag = None,
    path: options.AboutPath = None,
    since: options.Since = None,
    until: options.Until = None,
    as_of: options.AsOf = None,
    superseded: options.Superseded = False,
    as_json: options.Json = False,
) -> None:
    """Find memories.

    Example: `memem recall "money rounding" --since 2026-01-01`
    """
    hits = Memem.open().recall(
        " ".join(query),
        limit,
        project=project,
        type=type,
        tag=tag,
        path=path,
        since=since,
        until=until,
        as_of=as_of,
        superseded=superseded,
    )
    if as_json:
        print_json(hits)
        return
    for hit in hits:
        print_brief(hit)
        say()
    if not hits:
        say("No memory matches. `memem search` looks in past conversations.")
