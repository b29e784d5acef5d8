"""Passages: the prose of every episode in short, scored stretches, which live in the cache alone.

`indexing` runs when an episode is read: `cutting` makes the passages, `doubts` drops what was taken
back, and `scoring` rates them. `queries` is all that a hook needs.
"""
