"""Frontmatter in memem's own plain forms is read without YAML, and reads as YAML would."""

from hypothesis import given, settings
from hypothesis import strategies as st

from memem.vault.document import parse_document

WORDS = st.text("ab1é密_ .,:#-'\"(…：\\\t", max_size=7)
VALUES = st.one_of(WORDS, WORDS.map("a{}".format), WORDS.map('"{}"'.format))
PROPERTIES = st.one_of(
    VALUES.map(" {}\n".format),
    st.lists(VALUES.map("  - {}\n".format), max_size=2).map(lambda items: "\n" + "".join(items)),
)


@settings(max_examples=500)
@given(
    st.lists(st.tuples(st.sampled_from(["title:", "tags:"]), PROPERTIES), min_size=1, max_size=2)
)
def test_a_comment_changes_nothing(properties):
    header = "".join(map("".join, properties))
    plain, commented = (parse_document(f"---\n{header}{end}---\nText") for end in ("", "# mine\n"))
    assert (plain.properties, bool(plain.problem)) == (
        commented.properties,
        bool(commented.problem),
    )
