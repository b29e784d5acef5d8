"""Writes the word rates of widely used languages into the package.

python training/languages.py

It needs the `training` dependency group. Everyday words come from wordfreq, and the words of
software from JupyterLab's translations: install `jupyterlab-language-pack-NAME` for each of PACKS.
"""

import gettext
from collections import Counter
from importlib.resources import files

import wordfreq

from memem.index.passages import learned
from memem.index.passages.keys import keys_of
from train import pack_rates

LANGUAGES = "ar bn cs de es fa fr he hi id it ja ko nl pl pt ru sv ta tr uk vi zh"
PACKS = """ar_SA cs_CZ de_DE es_ES fr_FR he_IL id_ID it_IT ja_JP ko_KR nl_NL pl_PL pt_BR ru_RU tr_TR
uk_UA vi_VN zh_CN zh_TW"""
MOST_WORDS = 20_000
# How much these count beside the everyday words of other languages, for which no talk is at hand.
EVERYDAY_ENGLISH, SOFTWARE = 0.3, 0.5


def everyday_rates(language: str) -> dict[str, float]:
    frequencies = wordfreq.get_frequency_dict(language, "small")
    rates: dict[str, float] = {}
    for word in wordfreq.top_n_list(language, MOST_WORDS, "small"):
        for key in keys_of(word):
            rates[key] = rates.get(key, 0) + frequencies[word]
    return rates


def software_rates(pack: str) -> dict[str, float]:
    """A word that a translation leaves in English is not counted."""
    counts: Counter[str] = Counter()
    for path in (
        files(f"jupyterlab_language_pack_{pack}") / f"locale/{pack}/LC_MESSAGES"
    ).iterdir():
        if path.name.endswith(".mo"):
            with path.open("rb") as file:
                catalogue = gettext.GNUTranslations(file)._catalog
            for source, text in catalogue.items():
                counts.update(set(keys_of(text)).difference(keys_of(str(source))) if source else ())
    total = max(counts.total(), 10_000)
    return {key: SOFTWARE * count / total for key, count in counts.items() if count > 1}


def main() -> None:
    english = everyday_rates("en")
    highest = {key: EVERYDAY_ENGLISH * rate for key, rate in english.items()}
    for rates in (*map(everyday_rates, LANGUAGES.split()), *map(software_rates, PACKS.split())):
        for key, rate in rates.items():
            if rate > 2 * english.get(key, 0):  # else it is an English word that others borrow
                highest[key] = max(highest.get(key, 0), rate)
    (learned.FOLDER / learned.LANGUAGES).write_bytes(pack_rates(highest))


if __name__ == "__main__":
    main()
