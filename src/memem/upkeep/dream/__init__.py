"""`dream`: tidying the vault. `run` drives the files in `passes`, which all work on a `Night`."""
