"""Language-model back ends, consent and spending."""
