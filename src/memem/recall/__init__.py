"""Ranking notes and exchanges for a query."""
