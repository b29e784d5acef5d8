"""From a transcript to an episode, and from an episode to memories."""
