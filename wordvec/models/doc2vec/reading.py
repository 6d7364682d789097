"""Documents with tags, and how a Doc2Vec reads them."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sized
from dataclasses import replace
from itertools import chain, islice
from typing import IO, Any, NamedTuple

from wordvec.errors import BadType, BadValue
from wordvec.io.paths import StrPath
from wordvec.models.doc2vec.settings import Doc2VecSettings
from wordvec.models.doc2vec.tags import TaggedCorpus, Tags
from wordvec.text import files
from wordvec.text.corpus.corpus import Corpus
from wordvec.text.options import TextOptions
from wordvec.text.reading import Source
from wordvec.text.sources.sentences import LineSentence
from wordvec.text.tables import frames
from wordvec.text.unspaced import check_segmented
from wordvec.training.reading import CorpusReader
from wordvec.training.settings import ModelSettings


class TaggedDocument(NamedTuple):
    """A document for `Doc2Vec`. Any other object with these two attributes serves as well.

    Parameters
    ----------
    words : list of str, or str
        Its tokens, or its text, which the model splits by its `tokens`.
    tags : list of str or int, or one of them
        The keys of the vectors that it trains. Documents may share a tag. Where the tags are
        the integers from 0 up, with no gaps, each is also its row.

    Examples
    --------
    >>> TaggedDocument(["good", "morning"], ["greeting", 0]).tags
    ['greeting', 0]
    """

    words: Any
    tags: Any

    def __str__(self) -> str:
        return f"{type(self).__name__}<{self.words}, {self.tags}>"


class TaggedLineDocument:
    """Each line of a file as a `TaggedDocument`, whose tag is the line's number, from 0.

    Blank lines count. `Doc2Vec` reads the file directly, by its own `tokens` and `encoding`,
    and numbers the lines of a later file on from its last row.

    Parameters
    ----------
    source : path or open file
        The text, plain or compressed. An open file is read from its start each time.

    Examples
    --------
    >>> import io
    >>> [document.tags for document in TaggedLineDocument(io.StringIO("a b\\n\\nc\\n"))]
    [[0], [1], [2]]
    """

    def __init__(self, source: StrPath | IO[Any]) -> None:
        self.source = source

    def __iter__(self) -> Iterator[TaggedDocument]:
        text = TextOptions(column=False)
        for number, (line, _) in enumerate(text.rows(_rewound(self.source))):
            yield TaggedDocument(text.split(line), [number])


class DocumentReader(CorpusReader):
    def _encode(
        self,
        source: Source,
        text: TextOptions,
        settings: ModelSettings,
        progress: bool,
        is_held_out: bool,
    ) -> Corpus:
        assert isinstance(settings, Doc2VecSettings)
        workers, most = settings.workers, settings.max_vocab_size
        tag_column = None if is_held_out else settings.tag_column
        corpus = read_documents(
            source, text, tag_column, workers=workers, max_vocab_size=most, progress=progress
        )
        corpus.encoded.check_not_empty()
        check_segmented(corpus, text.tokens)
        if is_held_out:  # its tags are never used, and the model's pickle holds it
            plain = Corpus.of(corpus.encoded)
            vars(plain).update({name: one for name, one in vars(corpus).items() if name != "tags"})
            return plain
        if corpus.tags is None:
            corpus.tags = _index_as_tags(source, len(corpus))
        return corpus


def _index_as_tags(source: Source, documents: int) -> Tags | None:
    index = frames.own_index(source)
    if index is None or len(index) != documents:
        return None
    tags = Tags.of(index, integers_first=False)
    if not len(tags.keys) == len(tags.numbers) == documents:
        raise BadValue(
            "pandas' index gives the documents their tags, but it has gaps or levels",
            "number them with reset_index(drop=True), or name their tags with tag_column=",
        )
    return tags


def read_documents(source: Source, text: TextOptions, tag_column: Any, **more: Any) -> TaggedCorpus:
    """Read any source once. `more` is for `TextOptions.documents`."""
    if isinstance(source, TaggedCorpus):
        return source
    first, source = _peek(source)
    tags = None
    if tag_column is not None and (is_tagged(first) or type(source) is TaggedLineDocument):
        raise BadValue("these documents have tags of their own", "leave out tag_column")
    if type(source) is TaggedLineDocument:
        corpus = replace(text, column=False).documents(_rewound(source.source), **more)
    elif is_tagged(first):
        given: list[Any] = []
        corpus = replace(text, column=None).documents(_words_of(source, given), **more)
        tags = Tags.of(given, integers_first=True)
    elif tag_column is not None:
        corpus, labels = text.labelled(source, tag_column, **more)
        tags = Tags.of(labels, integers_first=False)
    else:
        corpus = text.documents(source, **more)
    tagged = TaggedCorpus.of(corpus.encoded)
    vars(tagged).update(vars(corpus), tags=tags)
    return tagged


def is_tagged(document: object) -> bool:
    return hasattr(document, "words") and hasattr(document, "tags")


def _rewound(source: Source) -> Any:
    if isinstance(source, io.IOBase) and source.seekable():
        source.seek(0)
    return source


def _peek(source: Source) -> tuple[Any, Any]:
    """The first item of a source that may hold tagged documents; and the source, still whole."""
    is_plain = isinstance(source, Corpus | LineSentence | Mapping) or files.is_file(source)
    is_plain = is_plain or type(source) is TaggedLineDocument or frames.is_frame(source)
    is_plain = is_plain or hasattr(source, "fetchone")  # a database cursor
    if is_plain or not (isinstance(source, Iterable) or hasattr(source, "__getitem__")):
        return None, source
    if is_tagged(source) and isinstance(source, tuple):
        raise BadType("the corpus is one TaggedDocument", "give a list of them")
    items = iter(source)  # type: ignore[arg-type]
    head = list(islice(items, 1))
    can_restart = isinstance(source, Sized) and items is not source
    return next(iter(head), None), source if can_restart else chain(head, items)


def _words_of(documents: Iterable[Any], tags: list[Any]) -> Iterator[Any]:
    """Each document's words, while its tags are added to `tags`."""
    for document in documents:
        if not is_tagged(document):
            raise BadType(
                f"document {len(tags):,} is {document!r:.60}, but those before it have tags",
                "make each one a TaggedDocument",
            )
        given = document.tags
        tags.append(given[:] if type(given) is list else given)  # a stream may reuse its list
        yield document.words
