"""The bar chart that `retrieval.py --chart` draws, as plain SVG."""

from collections.abc import Mapping
from html import escape

_LEGEND = {
    "fts5": ("Plain FTS5", "#9aa0a6"),
    "lexical": ("memem, no model", "#9ecae1"),
    "static": ("Static embeddings", "#4292c6"),
    "deep": ("Deep tier", "#08519c"),
}
_WIDTH, _LEFT, _TOP = 720, 190, 48
_BAR, _GAP, _PER_POINT = 16, 16, 4.8


def draw(table: Mapping[str, Mapping[str, float]]) -> str:
    """A group of bars for each measure, and a bar for each tier, from 0 to 100."""
    shapes = []
    for place, tier in enumerate(next(iter(table.values()))):
        name, colour = _LEGEND[tier]
        left = 40 + 170 * place
        shapes += [_box(left, 16, 14, colour), _label(left + 20, 28, name)]
    top = _TOP
    for measure, by_tier in table.items():
        shapes.append(_label(_LEFT - 10, top + _BAR * len(by_tier) // 2 + 4, measure, "end"))
        for tier, value in by_tier.items():
            length = value * _PER_POINT
            shapes.append(_box(_LEFT, top, length, _LEGEND[tier][1]))
            shapes.append(_label(_LEFT + length + 6, top + 12, f"{value:.1f}"))
            top += _BAR
        top += _GAP
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {top}" role="img"'
            f' width="{_WIDTH}" font-family="sans-serif" font-size="13">',
            "<title>Retrieval quality by set and tier; higher is better</title>",
            f'<rect width="{_WIDTH}" height="{top}" fill="#fff"/>',
            *shapes,
            "</svg>\n",
        ]
    )


def _box(left: float, top: float, length: float, colour: str) -> str:
    return f'<rect x="{left}" y="{top}" width="{length:.1f}" height="{_BAR - 2}" fill="{colour}"/>'


def _label(left: float, baseline: float, text: str, anchor: str = "start") -> str:
    place = f'x="{left:.1f}" y="{baseline}" text-anchor="{anchor}"'
    return f'<text {place} fill="#202124">{escape(text)}</text>'
