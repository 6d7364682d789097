"""The published vectors that can be fetched by name."""

import re
from dataclasses import dataclass
from difflib import get_close_matches

from wordvec.errors import BadValue

HOSTS = {
    "gensim-data": "https://github.com/RaRe-Technologies/gensim-data/releases/download",
    "glove-hub": "https://huggingface.co/stanfordnlp/glove/resolve/main",
    "stanford": "https://nlp.stanford.edu/data/wordvecs",
    "fasttext": "https://dl.fbaipublicfiles.com/fasttext/vectors-crawl",
}


@dataclass(frozen=True)
class Entry:
    description: str
    license: str
    host: str
    path: str  # on the host, and in the cache
    dimension: int | None  # a corpus has none
    records: int | None = None
    size: int | None = None  # in bytes; rounded where there is no checksum
    md5: str | None = None
    member: str | None = None  # the file to take out of a zip of several

    @property
    def url(self) -> str:
        return f"{HOSTS[self.host]}/{self.path}"


_PDDL, _BY_SA, _UNSTATED = "PDDL 1.0", "CC BY-SA 3.0", "none stated"
# By the start of a name: description, licence and number of records.
_FAMILIES = {
    "conceptnet": ("ConceptNet Numberbatch 17.06", "see Numberbatch's LICENSE.txt", 1_917_247),
    "fasttext": ("fastText on Wikipedia and news, without its n-grams", _BY_SA, 999_999),
    "glove-twitter": ("GloVe on tweets", _PDDL, 1_193_514),
    "glove-wiki": ("GloVe on Wikipedia and Gigaword", _PDDL, 400_000),
    "word2vec-google": ("word2vec on Google News", _UNSTATED, 3_000_000),
    "word2vec-rus": ("word2vec on Russian lemmas with part-of-speech tags", "CC BY 4.0", 184_973),
    "text8": ("Cleaned text of English Wikipedia", _UNSTATED, 1_701),
}
# Bytes and MD5, from gensim-data's list.json.
_GENSIM_DATA = {
    "conceptnet-numberbatch-17-06-300": (1225497562, "fd642d457adcd0ea94da0cd21b150847"),
    "fasttext-wiki-news-subwords-300": (1005007116, "de2bb3a20c46ce65c9c131e1ad9a77af"),
    "glove-twitter-25": (109885004, "50db0211d7e7a2dcd362c6b774762793"),
    "glove-twitter-50": (209216938, "c168f18641f8c8a00fe30984c4799b2b"),
    "glove-twitter-100": (405932991, "b04f7bed38756d64cf55b58ce7e97b15"),
    "glove-twitter-200": (795373100, "e52e8392d1860b95d5308a525817d8f9"),
    "glove-wiki-gigaword-50": (69182535, "c289bc5d7f2f02c6dc9f2f9b67641813"),
    "glove-wiki-gigaword-100": (134300434, "40ec481866001177b8cd4cb0df92924f"),
    "glove-wiki-gigaword-200": (264336934, "59652db361b7a87ee73834a6c391dfc1"),
    "glove-wiki-gigaword-300": (394362229, "29e9329ac2241937d55b852e8284e89b"),
    "word2vec-google-news-300": (1743563840, "a5e5354d40acb95f9ec66d5977d140ef"),
    "word2vec-ruscorpora-300": (208427381, "9bdebdc8ae6d17d20839dd9b5af10bc4"),
    "text8": (33182058, "68799af40b6bda07dfa47a32612e5364"),
}
# Each zip: what it was trained on, its host, its megabytes, and the sizes of its vectors.
_GLOVE = {
    "glove.6B": ("Wikipedia and Gigaword", "glove-hub", 822, (50, 100, 200, 300)),
    "glove.42B.300d": ("Common Crawl, uncased", "glove-hub", 1750, (300,)),
    "glove.840B.300d": ("Common Crawl, cased", "glove-hub", 2030, (300,)),
    "glove.twitter.27B": ("tweets", "glove-hub", 1420, (25, 50, 100, 200)),
    "glove.2024.dolma.300d": ("Dolma", "stanford", 1600, (300,)),
    **{
        f"glove.2024.wikigiga.{size}d": ("2024's Wikipedia and Gigaword", "stanford", mb, (size,))
        for size, mb in {50: 290, 100: 560, 200: 1100, 300: 1600}.items()
    },
}


def _fasttext(name: str) -> Entry:
    about = "fastText on Common Crawl, with n-grams; for another of 157 languages, change the code"
    return Entry(about, _BY_SA, "fasttext", f"{name}.bin.gz", 300)


def _entries() -> dict[str, Entry]:
    entries = {}
    for name, (size, md5) in _GENSIM_DATA.items():
        about, terms, records = next(v for start, v in _FAMILIES.items() if name.startswith(start))
        dimension = None if name == "text8" else int(name.rpartition("-")[2])
        path = f"{name}/{name}.gz"
        entries[name] = Entry(about, terms, "gensim-data", path, dimension, records, size, md5)
    for archive, (text, host, megabytes, sizes) in _GLOVE.items():
        for size in sizes:
            name = archive if len(sizes) == 1 else f"{archive}.{size}d"
            entries[name] = Entry(
                f"GloVe on {text}", _PDDL, host, f"{archive}.zip", size,
                size=megabytes * 10**6, member=None if len(sizes) == 1 else f"{name}.txt",
            )  # fmt: skip
    return entries | {"cc.en.300": _fasttext("cc.en.300")}


ENTRIES = _entries()


def entry_of(name: str) -> Entry:
    if isinstance(name, str) and name in ENTRIES:
        return ENTRIES[name]
    if re.fullmatch(r"cc\.[a-z]{2,3}\.300", str(name)):
        return _fasttext(name)
    near = "".join(f"did you mean {one!r}? " for one in get_close_matches(str(name), ENTRIES, 1))
    raise BadValue(
        f"there are no vectors named {name!r}",
        f"{near}info() and `wordvec download` list the names",
    )
