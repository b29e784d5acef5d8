"""What an assistant is told."""
