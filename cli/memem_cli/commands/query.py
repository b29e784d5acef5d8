from memem_cli import options
from memem_cli.commands import recall

GROUP = options.Group.ADVANCED


def command(
    query: options.Query,
    limit: options.Limit = 10,
    project: options.Project = None,
    type: options.Type = None,
    as_json: options.Json = False,
) -> None:
    """Find memories: Cortex's name for `recall`.

    Example: `memem query authentication`
    """
    recall.command(query, limit=limit, project=project, type=type, as_json=as_json)
