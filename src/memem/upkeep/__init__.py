"""Keeping the vault small and true."""
