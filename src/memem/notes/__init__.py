"""What may happen to a note, whoever proposes it: comparing, the one policy, and the editor."""
