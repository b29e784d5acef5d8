"""Builders for the files, repositories and servers that tests use."""
