"""Sentence vectors and word vectors from BERT and its relatives."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Unpack, overload

import numpy as np

from wordvec.base import checks, cosine, machine
from wordvec.base.docstrings import parameters_from
from wordvec.base.progress import progress_bar
from wordvec.contextual import exporting, heads
from wordvec.contextual.base import TextEncoder
from wordvec.contextual.graph import Floats
from wordvec.contextual.layers import Layer, LayerChoice, LayerOptions
from wordvec.contextual.network import Network
from wordvec.contextual.sentences import SentenceEncoder
from wordvec.contextual.text import Sentence, checked, listed, split_sentences
from wordvec.contextual.words import SUBWORD_POOLINGS, word_vectors
from wordvec.errors import BadValue, warn
from wordvec.io.paths import StrPath, given_path
from wordvec.text.tables.table import Columns
from wordvec.vectors.keyed import KeyedVectors

PROBE = "Is this the model that made the index?"
SAME_MODEL = 0.999  # the least cosine between the probe's vectors then and now


class Encoder(TextEncoder):
    """A BERT, DistilBERT, RoBERTa, XLM-R, MPNet, MiniLM or XLNet model.

    It is also a scikit-learn transformer that needs no fit. A pickle names the model, without
    its weights, and opens it again.

    Parameters
    ----------
    model : str or Path
        A name on the Hugging Face hub, a folder of transformers' or one from `export`. The
        first two are exported on first use, and kept in a cache.
    revision : str, optional
        A branch, tag or commit on the hub; by default "main".
    int8 : bool, default False
        Run the matrix products in 8 bits, which is faster and slightly less exact.
    max_length : int, optional
        Cut each text to this many tokens, as sentence-transformers does. By default a long
        text is read whole, in windows, whose vectors are averaged. Words' vectors and guesses are
        never left out: for them it is the size of the windows.
    column : str, int or list, optional
        The column that holds the text, when `transform` is given a table.
    encoding : str, default "utf-8"
        Of the files that `transform` is given.
    errors : str, default "strict"
        What to do with their bytes that do not decode, as in `open`.
    workers : int, optional
        Threads; by default all usable cores.
    progress : bool, default False
        Show progress bars.

    Examples
    --------
    >>> encoder = Encoder("sentence-transformers/all-MiniLM-L6-v2")  # doctest: +SKIP
    >>> encoder.encode(["Opening files", "Rain is forecast"]).shape  # doctest: +SKIP
    (2, 384)
    """

    __module__ = "wordvec.contextual"  # the path that its pickles name
    _sentences: SentenceEncoder

    def __init__(
        self,
        model: StrPath,
        *,
        revision: str | None = None,
        int8: bool = False,
        max_length: int | None = None,
        column: Columns | None = None,
        encoding: str = "utf-8",
        errors: str = "strict",
        workers: int | None = None,
        progress: bool = False,
    ) -> None:
        self._params = {
            "model": model, "revision": revision, "int8": int8, "max_length": max_length,
            "column": column, "encoding": encoding, "errors": errors, "workers": workers,
            "progress": progress,
        }  # fmt: skip
        self._network = self._open(model, revision, whole=False)
        self._whole: Network | None = None
        self._settings = self._network.settings
        self._progress = progress
        local = Path(given_path(model))
        self._model = str(local.resolve()) if local.is_dir() else model  # from any working folder
        self._sentences = SentenceEncoder(self._network, max_length, progress)

    def _open(self, model: StrPath, revision: str | None, whole: bool) -> Network:
        workers = machine.worker_count(self._params["workers"])
        options = {name: self._params[name] for name in ("int8", "progress")}
        exported = exporting.load(model, "encoder", revision=revision, whole=whole, **options)
        return Network(str(model), exported, workers)

    def _with_all_parts(self) -> Network:
        """The network with every layer and head. For a ready ONNX file it is exported now."""
        if "exportable_layers" not in self._settings:
            return self._network
        revision = None if Path(self._model).is_dir() else self.commit
        self._whole = self._whole or self._open(self._model, revision, whole=True)
        return self._whole

    @property
    def sentences(self) -> SentenceEncoder:
        """Encodes a stream of texts, or rows of token ids."""
        return self._sentences

    @property
    def commit(self) -> str | None:
        """The hub's commit that the model came from, if that is known."""
        return self._settings.get("commit")

    @property
    def max_length(self) -> int:
        """The most tokens that the model sees at once, its special ones included."""
        return self._sentences.max_length

    @property
    def layers(self) -> int:
        """How many layers `word_vectors` can give, the embeddings included."""
        return self._settings.get("exportable_layers", len(self._settings["layers"]))

    @overload
    def word_vectors(  # type: ignore[overload-overlap]
        self, sentences: str, *, subwords: str = ..., **options: Unpack[LayerOptions]
    ) -> Floats: ...
    @overload
    def word_vectors(
        self, sentences: Iterable[Sentence], *, subwords: str = ..., **options: Unpack[LayerOptions]
    ) -> list[Floats]: ...
    def word_vectors(
        self,
        sentences: str | Iterable[Sentence],
        *,
        layer: Layer | None = None,
        mix: Iterable[float] | None = None,
        gamma: float = 1.0,
        subwords: str = "mean",
    ) -> Floats | list[Floats]:
        """For each sentence, one vector a word: [words, size], or [layers, words, size] for "all".

        Parameters
        ----------
        sentences : str or iterable
            Each is a list of words, or a string to split at whitespace. A lone string gives its
            one array, not a list.
        layer : int or "all", optional
            Counts from the embeddings, 0. By default the last.
        mix : list of float, optional
            One number a layer, for gamma * sum(softmax(mix) * layers). Zeros give their mean.
        gamma : float, default 1.0
            A factor on the result.
        subwords : {"mean", "max", "first", "last"}, default "mean"
            How a word's tokens are pooled.
        """
        if self.layers == 1 and (mix is not None or layer not in (None, -1)):
            raise self._network.lacks("others")
        choice = LayerChoice(self.layers, layer, -1, mix, gamma)
        pooling = SUBWORD_POOLINGS[checks.choice("subwords", subwords, SUBWORD_POOLINGS)]
        network = self._network
        if choice.needed == [self.layers - 1]:
            choice.needed = [-1]
        else:
            network = self._with_all_parts()
        floats = self._settings["size"] * (self.layers if layer == "all" else 1)
        split = [list(map(network.cased, words)) for words in split_sentences(sentences, floats)]
        results: dict[int, Floats] = {}
        blank: list[str] = []
        with progress_bar(self._progress, "encoding", sum(map(len, split))) as bar:
            for index, vectors, unseen in word_vectors(
                network, split, choice, pooling, self.max_length
            ):
                results[index] = vectors
                blank += unseen
                bar.update(len(split[index]))
        if blank:
            warn(
                f"the model's tokenizer drops {len(blank):,} of the words, "
                f"such as {blank[0]!r:.40}; their vectors are zero"
            )
        return results[0] if isinstance(sentences, str) else [results[n] for n in range(len(split))]

    @parameters_from(word_vectors)
    def to_static(
        self,
        words: Iterable[str],
        *,
        layer: int | None = None,
        mix: Iterable[float] | None = None,
        gamma: float = 1.0,
        subwords: str = "mean",
    ) -> KeyedVectors:
        """Each word's vector when it stands alone, to query and score like word2vec's.

        Parameters
        ----------
        words : iterable of str
            The keys of the result.
        layer : int, optional
            Counts from the embeddings, 0. By default the last.
        """
        if layer is not None:
            checks.integer("layer", layer, -(2**31))
        keys = list(dict.fromkeys(checked("each word", word) for word in listed("words", words)))
        found = self.word_vectors(
            [[key] for key in keys], layer=layer, mix=mix, gamma=gamma, subwords=subwords
        )
        none = np.empty((0, self._settings["size"]), np.float32)
        return KeyedVectors.from_arrays(keys, np.concatenate([none, *found]))

    def fill_mask(self, text: str, topn: int = 10, *, which: int | None = None) -> heads.Guesses:
        """The likeliest tokens for the text's [MASK], as (token, probability).

        Parameters
        ----------
        text : str
            [MASK] in it stands for any model's mask token.
        topn : int, default 10
            How many tokens to give.
        which : int, optional
            Chooses among several masks, counting from 0.
        """
        return heads.fill_mask(
            self._with_all_parts(), text, topn, which, self._params["max_length"]
        )

    def next_sentence(self, first: str, second: str) -> float:
        """BERT's probability that `second` follows `first`.

        Parameters
        ----------
        first, second : str
            The two texts. If they do not fit together, the encoder needs a `max_length`.
        """
        return heads.next_sentence(
            self._with_all_parts(), first, second, self._params["max_length"]
        )

    def predict_word(
        self,
        sentence: Sentence,
        position: int,
        topn: int = 10,
        *,
        order: Iterable[int] | None = None,
    ) -> heads.Guesses:
        """XLNet's likeliest tokens for the word at `position`, as (token, probability).

        Parameters
        ----------
        sentence : str or list of str
            Its words, the one to predict among them.
        position : int
            That word's place, counting from 0.
        topn : int, default 10
            How many tokens to give.
        order : list of int, optional
            A permutation of the positions, by default left to right. The model sees the words
            that come before `position` in it.
        """
        return heads.predict_word(
            self._with_all_parts(), sentence, position, order, topn, self._params["max_length"]
        )

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self._params['model'])!r})"

    def __getstate__(self) -> dict[str, Any]:
        params = self._params | {"model": self._model}
        state = {"params": params, "commit": self.commit, "probe": self._probe().tolist()}
        return state | {"truncate_dim": self._sentences.truncate_dim}

    def _probe(self) -> Floats:
        whole = SentenceEncoder(self._network, None, False)
        whole.truncate_dim = None
        (block,) = whole.blocks([PROBE], None, True, 1)
        return block[0]

    def __setstate__(self, state: dict[str, Any]) -> None:
        params, commit = state["params"], state["commit"]
        Encoder.__init__(self, **params)
        is_folder = Path(params["model"]).is_dir()
        if commit and self.commit != commit and not is_folder:
            Encoder.__init__(self, **params | {"revision": commit})
        self._sentences.truncate_dim = state.get("truncate_dim")  # 0.2 cut no vector
        if "probe" in state:
            probe = np.array(state["probe"], np.float32)
            has_changed = is_folder and not is_same_model(self._probe(), probe)
        else:  # wordvec 0.2, whose encoders cut every long text
            self._params["max_length"] = self.max_length
            self._sentences.cuts = True
            has_changed = is_folder and self._network.folder.identity != state["identity"]
        if has_changed:
            raise BadValue(
                f"the model in {params['model']} has changed since this encoder was pickled",
                "put the earlier model back, or fit again with a new Encoder",
            )


def is_same_model(probe: Floats, earlier: Floats) -> bool:
    """Whether two vectors of `PROBE` come from one model."""
    if probe.shape != earlier.shape:
        return False
    return float(cosine.unit(probe) @ cosine.unit(earlier)) > SAME_MODEL
