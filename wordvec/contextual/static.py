"""Sentence vectors as the mean of one stored vector a token."""

from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from wordvec.base import checks, cosine, machine
from wordvec.base.docstrings import parameters_from
from wordvec.contextual import distilling, static_folder
from wordvec.contextual.base import TextEncoder
from wordvec.contextual.encoder import Encoder
from wordvec.contextual.graph import Floats
from wordvec.contextual.lines import read_texts
from wordvec.contextual.repository import Repository, model_name
from wordvec.contextual.sentences import Advance, BlockEncoder, Rows
from wordvec.contextual.text import Tokenizer, bags, checked
from wordvec.contextual.wordpiece import WordPieceMeans
from wordvec.errors import BadType, BadValue, file_errors
from wordvec.io.extensions import PICKLE_EXTENSIONS
from wordvec.io.paths import StrPath, given_path
from wordvec.io.storable import PICKLED, Entries, Info, State, Storable
from wordvec.io.streams import plain_name
from wordvec.text.sources import Source
from wordvec.text.tables.table import Columns


@parameters_from(Encoder)
class StaticEncoder(TextEncoder, Storable):
    """A model whose vector for a text is the mean of its tokens' vectors. No network runs.

    Get one from `load` or `distill`. It stands wherever an `Encoder` gives sentence vectors. A
    pickle, or a `DocumentIndex`, holds the whole model.

    Parameters
    ----------
    vectors : array of shape [tokens, size]
        Row N belongs to the token with id N.
    tokenizer : tokenizers.Tokenizer or str
        A Hugging Face tokenizer, or the text of its tokenizer.json.
    normalize : bool, default False
        Scale each text's vector to length 1.
    skip_unknown : bool, default True
        Leave the unknown token out of the mean, as model2vec does. sentence-transformers keeps it.
    prompt : str, default ""
        What is put before every text.
    prompts : dict, optional
        Other prompts, by names such as "query" and "document".
    max_length : int, optional
        Cut each text to this many tokens. By default it is read whole.
    workers : int, optional
        Threads; by default all usable cores. A tokenizer other than BERT's has its own too, which
        ``RAYON_NUM_THREADS`` limits.

    Examples
    --------
    >>> encoder = StaticEncoder.load("minishlab/potion-base-8M")  # doctest: +SKIP
    >>> encoder.encode(["Opening files", "Rain is forecast"]).shape  # doctest: +SKIP
    (2, 256)
    """

    __module__ = "wordvec"
    _KIND = static_folder.KIND
    _STORED = ("_params", "_sentences")
    _OTHER_FORMATS = "give a folder's name"
    _sentences: "TokenMeans"

    def __init__(
        self,
        vectors: ArrayLike,
        tokenizer: Any,
        *,
        normalize: bool = False,
        skip_unknown: bool = True,
        prompt: str = "",
        prompts: dict[str, str] | None = None,
        max_length: int | None = None,
        column: Columns | None = None,
        encoding: str = "utf-8",
        errors: str = "strict",
        workers: int | None = None,
        progress: bool = False,
    ) -> None:
        self._params = {
            "vectors": vectors, "tokenizer": tokenizer, "normalize": normalize,
            "skip_unknown": skip_unknown, "prompt": prompt, "prompts": prompts,
            "max_length": max_length, "column": column, "encoding": encoding, "errors": errors,
            "workers": workers, "progress": progress,
        }  # fmt: skip
        self._sentences = TokenMeans(self._params)

    def __repr__(self) -> str:
        tokens, size = self._sentences.table.shape
        return f"{type(self).__name__}<{tokens:,} tokens, vector_size={size}>"

    @classmethod
    def load(
        cls, path: StrPath, *, revision: str | None = None, verify: bool = False, **params: Any
    ) -> Self:
        """Open a static model of model2vec's or sentence-transformers', or one from `save`.

        Parameters
        ----------
        path : str or Path
            A folder, a name on the Hugging Face hub, or a native file.
        revision : str, optional
            A branch, tag or commit on the hub; by default "main".
        verify : bool, default False
            For what `save` wrote, check the checksum of the vectors too, which reads them all.
        **params
            Keywords of the constructor, such as `max_length`, in place of the model's own.
        """
        found: dict[str, Any] | Path = Path(given_path(path))
        if revision or not (Path(given_path(path)).is_file() or _names_a_file(path)):
            source = Repository(model_name(path, revision), revision, bool(params.get("progress")))
            with file_errors("read", path):
                found = static_folder.read(source)
        self = super().load(found, verify=verify) if isinstance(found, Path) else cls(**found)
        return self.set_params(**params) if params else self

    def save(self, path: StrPath) -> None:
        """Write a folder that model2vec and sentence-transformers open too, atomically.

        Parameters
        ----------
        path : str or Path
            A new or empty folder, or one that `save` wrote, whose other files stay. A name with the
            extension .wordvec gives one native file instead.
        """
        if _names_a_file(path):
            return super().save(path)
        target, tokenizer = Path(given_path(path)), self._sentences.tokenizer.inner
        return static_folder.write(target, super().save, tokenizer, self.vector_size, self._params)

    @classmethod
    def distill(
        cls,
        teacher: Encoder,
        texts: Source | None = None,
        *,
        vector_size: int | None = None,
        epochs: int | None = None,
    ) -> Self:
        """Make a static model from a transformer's vector for each token, as model2vec does.

        Parameters
        ----------
        teacher : Encoder
            The transformer. Its `workers` and `progress` apply.
        texts : iterable, table or path, optional
            Unlabelled sentences, read as by `teacher.transform`. The model is trained to give the
            teacher's vectors for them. Running the teacher on them takes most of the time.
        vector_size : int, optional
            How many principal components to keep: by default 256, and at most the teacher's size.
        epochs : int, optional
            Passes over `texts`; by default 3.
        """
        if not isinstance(teacher, Encoder):
            raise BadType(f"the teacher must be an Encoder, not {teacher!r:.60}", "open it as one")
        if texts is None and epochs is not None:
            raise BadValue("epochs has no effect without texts", "give some, or leave it out")
        epochs = checks.integer("epochs", distilling.EPOCHS if epochs is None else epochs)
        params = teacher.get_params()
        if texts is not None:
            texts = list(read_texts(texts, params["encoding"], params["errors"], params["column"]))
        vectors, tokenizer = distilling.distill(teacher, texts, vector_size, epochs)
        return cls(vectors, tokenizer, normalize=True, workers=params["workers"])

    def _store(self) -> State:
        info = {name: v for name, v in self._params.items() if name not in ("vectors", "tokenizer")}
        info[PICKLED] = {name: info.pop(name) for name in ("workers", "progress")}
        text = np.frombuffer(self._sentences.json.encode(), np.uint8)
        return info, {"embeddings": self._sentences.table, "tokenizer": text}

    def _restore(self, info: Info, arrays: Entries) -> None:
        params = {name: value for name, value in info.items() if name != PICKLED}
        tokenizer = arrays["tokenizer"].tobytes().decode()
        StaticEncoder.__init__(
            self, arrays["embeddings"], tokenizer, **params, **info.get(PICKLED, {})
        )


def _names_a_file(path: StrPath) -> bool:
    """Whether its extension is a native file's, compressed or pickled."""
    name = Path(given_path(path))
    is_native = name != plain_name(name) or name.suffix.lower() in (".wordvec", *PICKLE_EXTENSIONS)
    return is_native and not name.is_dir()


class TokenMeans(BlockEncoder):
    """A StaticEncoder's work. `table` has its vectors, and `json` its tokenizer."""

    def __init__(self, params: dict[str, Any]) -> None:
        given, limit = params["tokenizer"], params["max_length"]
        self.json = checked("tokenizer", given.to_str() if hasattr(given, "to_str") else given)
        self.tokenizer = Tokenizer(self.json)
        self.table = _checked_table(params["vectors"], self.tokenizer.id_count)
        self._skipped = self.tokenizer.unknown if params["skip_unknown"] else None
        self.prompt, self.prompts = checked("prompt", params["prompt"]), params["prompts"] or {}
        self._normalize = params["normalize"]
        self.cuts = limit is not None
        self.max_length = checks.integer("max_length", limit) if self.cuts else 0
        self._side_by_side = machine.worker_count(params["workers"])
        self._progress, self._wordpiece = params["progress"], None
        if WordPieceMeans.can_replace(inner := self.tokenizer.inner):
            self._wordpiece = WordPieceMeans(inner, self.table, params["skip_unknown"])

    def size(self, pooling: str | None) -> int:
        checks.choice("a static model's pooling", pooling or "mean", ["mean"])
        return self.table.shape[1]

    def _block(
        self, texts: list[str], pooling: str | None, normalize: bool | None, advance: Advance
    ) -> tuple[Floats, list[int]]:
        if self._wordpiece and not self.cuts:
            shortened: list[int] = []
            prompted = [self.prompt + text for text in texts] if self.prompt else texts
            means, places = self._wordpiece.means(prompted)
            if places:
                means[places] = self._means(self._whole([texts[place] for place in places]))
        else:
            rows, shortened = self._rows(texts)
            means = self._means(rows)
        if self._normalize if normalize is None else normalize:
            cosine.divide_by_norms(means, cosine.row_norms(means))
        advance(len(texts))
        return means, shortened

    def _means(self, rows: Rows) -> Floats:
        return bags(rows, len(self.table), self._skipped) @ self.table


def _checked_table(vectors: ArrayLike, tokens: int) -> Floats:
    table = np.asarray(vectors)
    if table.ndim != 2 or table.dtype.kind not in "fi" or len(table) < tokens or not table.size:
        raise BadValue(
            f"the tokenizer has {tokens:,} tokens, and the vectors are {table.dtype} of shape "
            f"{table.shape}",
            "give one row of numbers for each token",
        )
    table = np.require(table[:tokens], np.float32, ["C", "ALIGNED"])
    if not np.isfinite(table).all():
        raise BadValue("some of the vectors are NaN or infinite", "download or save them again")
    return table
