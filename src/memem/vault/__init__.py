"""The files in the vault: their format, and the one writer."""
