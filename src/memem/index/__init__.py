"""The disposable cache over the vault."""
