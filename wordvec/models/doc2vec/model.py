"""Doc2Vec: PV-DM and PV-DBOW, under gensim's names."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from wordvec.base import cosine, interrupts
from wordvec.base.docstrings import parameters_from
from wordvec.base.keys import Key, plain_key
from wordvec.base.rows import Matrix
from wordvec.errors import BadValue, UnknownKey
from wordvec.io import container
from wordvec.io.container import Info
from wordvec.io.paths import StrPath
from wordvec.io.storable import Entries, State, restored, sharing
from wordvec.models.doc2vec import files
from wordvec.models.doc2vec.inference import Inference
from wordvec.models.doc2vec.kernel import DocumentDevice, Learner
from wordvec.models.doc2vec.reading import DocumentReader
from wordvec.models.doc2vec.settings import Doc2VecSettings, Mode
from wordvec.models.doc2vec.tags import TAGS, Doc2VecWeights, Numbering, TaggedCorpus, new_keys
from wordvec.models.word2vec.model import Word2Vec
from wordvec.text.corpus.corpus import Corpus
from wordvec.text.options import GivenPhrases, TextOptions
from wordvec.text.reading import Source
from wordvec.text.tables.table import Columns
from wordvec.text.tokens import Tokens
from wordvec.training.callbacks import CallbackAny2Vec
from wordvec.training.checkpoint import digest
from wordvec.training.gensim_names import refusing_steps
from wordvec.training.parameters import Call
from wordvec.training.sgd.settings import TrimRule
from wordvec.training.sgd.task import SgdTask
from wordvec.training.sgd.weights import random_rows
from wordvec.training.sgd_model import SgdModel
from wordvec.training.vocabulary import Addition, VocabularySource
from wordvec.training.weights import Role
from wordvec.vectors.freezing import has_locks
from wordvec.vectors.keyed import KeyedVectors
from wordvec.vectors.storage import DenseStorage
from wordvec.vectors.vocabulary import Vocabulary

PADDING = "\0"  # the word that concatenation puts beyond a document's ends
_TAG_SEED = 0x5851F42D4C957F2D  # added to the seed, so that tag i does not start as word i does


@parameters_from(Word2Vec)
class Doc2Vec(SgdModel[Doc2VecSettings, Doc2VecWeights]):
    """Vectors for documents, learnt by predicting their words (paragraph vectors).

    The keywords and defaults are gensim's. `build_vocab`, `train`, the loss history, checkpoints
    and files are as in `Word2Vec`. It is also a scikit-learn transformer.

    Parameters
    ----------
    documents : iterable of TaggedDocument, or any source of text, optional
        What to train on. Without it, the model waits for `build_vocab` and `train`, or for `fit`.
        A document is a line of a file, a file of a folder, a row of a table or an item of a list.
        Documents without tags are numbered from 0, and those of an update from the next row on.
        `train` takes only documents that `build_vocab` has given vectors.
    corpus_file : path, optional
        The same, under gensim's name for a file.
    dm_mean : {0, 1}, optional
        PV-DM takes the mean of the context and the tags, or with 0 their sum. It sets `cbow_mean`.
    dm : {0, 1}, default 1
        1 for PV-DM, in which the tags and the context predict a word together. 0 for PV-DBOW, in
        which each tag predicts it alone, and the word vectors stay random.
    dbow_words : {0, 1}, default 0
        PV-DBOW also trains the word vectors, by skip-gram.
    dm_concat : {0, 1}, default 0
        PV-DM concatenates the tags and a window that never shrinks. The padding word ``"\\0"``
        joins `wv`.
    dm_tag_count : int, default 1
        Tags of each document, under concatenation. Any other number is an error.
    dv : KeyedVectors, optional
        An empty one, to hold the tags' vectors.
    dv_mapfile, comment : optional
        Ignored; for gensim.
    trim_rule : callable, optional
        As in `Word2Vec`. It does not apply to tags, and nor does `min_count`.
    window : int or None, default 5
        Words of context on each side. None is the whole document.
    epochs : int, default 10
        Passes over the text, in training and in inference.
    tag_column : str or int, optional
        The column of a table that has each document's tag, or its list of tags. `column` names
        the text's. Rows are then in the table's order, whatever the tags.
    held_out : text, optional
        Documents whose loss is measured after each epoch: the mean over five passes of inferring
        their vectors.
    **keywords
        As in `Word2Vec`.

    Attributes
    ----------
    dv : KeyedVectors
        The vectors of the tags.
    wv : KeyedVectors
        The vectors of the words.

    Examples
    --------
    >>> from wordvec import TaggedDocument
    >>> texts = {"pets": "cat dog fish " * 50, "tools": "saw drill file " * 50}
    >>> documents = [TaggedDocument(text.split(), [tag]) for tag, text in texts.items()]
    >>> model = Doc2Vec(documents, dm=0, vector_size=8, sample=0, epochs=20)
    >>> model.dv.most_similar([model.infer_vector(["dog", "cat"])])[0][0]
    'pets'
    """

    __module__ = "wordvec"
    _STORED = (*SgdModel._STORED, "dv", "_numbering")  # noqa: SLF001
    _KIND, _SETTINGS, _READER = "doc2vec", Doc2VecSettings, DocumentReader
    _WEIGHTS = Doc2VecWeights

    dv: KeyedVectors
    _is_from_fit = False

    def __init__(
        self,
        documents: Source = None,
        corpus_file: StrPath | None = None,
        vector_size: int = 100,
        dm_mean: int | None = None,
        dm: int = 1,
        dbow_words: int = 0,
        dm_concat: int = 0,
        dm_tag_count: int = 1,
        dv: KeyedVectors | None = None,
        dv_mapfile: object = None,
        comment: object = None,
        trim_rule: TrimRule | None = None,
        callbacks: Iterable[CallbackAny2Vec] = (),
        window: int | None = 5,
        epochs: int = 10,
        shrink_windows: bool = True,
        *,
        tag_column: str | int | None = None,
        alpha: float = 0.025,
        min_alpha: float = 0.0001,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        max_final_vocab: int | None = None,
        sorted_vocab: int = 1,
        sample: float = 1e-3,
        seed: int | None = 1,
        workers: int | None = None,
        hs: int = 0,
        negative: int = 5,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        softmax: bool = False,
        deterministic: bool = False,
        tokens: Tokens = "whitespace",
        encoding: str = "utf-8",
        errors: str = "strict",
        column: Columns | None = None,
        phrases: GivenPhrases = None,
        folder: StrPath | None = None,
        pretrained: KeyedVectors | StrPath | None = None,
        freeze: Iterable[Key] | None = None,
        held_out: Source = None,
        progress: bool = False,
        checkpoint: StrPath | None = None,
        checkpoint_seconds: float = 600.0,
        n_iter_no_change: int | None = None,
        tol: float = 1e-4,
        **keywords: Any,
    ) -> None:
        if dv is not None:
            if not isinstance(dv, KeyedVectors) or len(dv):
                raise BadValue("dv must be an empty KeyedVectors", "leave it out")
            self.dv = dv
        if dm_mean is not None:
            cbow_mean = Doc2VecSettings.check("cbow_mean", dm_mean, "dm_mean")
        self._construct(documents, locals(), keywords)

    def _set_up(self, settings: Doc2VecSettings, text_options: TextOptions) -> None:
        super()._set_up(settings, text_options)
        vars(self).setdefault("dv", KeyedVectors(settings.vector_size))
        self._numbering = Numbering()

    @property
    def dbow(self) -> bool:
        """Whether the model is PV-DBOW."""
        return not self.settings.dm

    @property
    def sg(self) -> int:
        """1 for PV-DBOW, and 0 for PV-DM, as in gensim. To change it, set `dm`."""
        return 1 - self.settings.dm

    @property
    def docvecs(self) -> KeyedVectors:
        """gensim's older name for `dv`."""
        return self.dv

    def __contains__(self, key: Any) -> bool:
        return key in self.dv or self.wv.vocabulary.row(key) is not None

    def __getitem__(self, keys: Any) -> Matrix:
        """The vector of a word or else of a tag, or a matrix for several. An integer is a tag."""
        if isinstance(keys, Iterable) and not isinstance(keys, str | bytes):
            return np.array([self[key] for key in keys]).reshape(-1, self.dv.vector_size)
        key = plain_key(keys)
        if key not in self:
            raise UnknownKey(f"{key!r} is neither a word nor a tag of the model")
        is_tag = key in self.dv and (isinstance(key, int) or key not in self.wv)
        return (self.dv if is_tag else self.wv)[key]

    @refusing_steps
    def infer_vector(
        self,
        doc_words: Iterable[Key],
        alpha: float | None = None,
        min_alpha: float | None = None,
        epochs: int | None = None,
    ) -> Matrix:
        """Find the vector of a new document, by training it alone while the model stays as it is.

        The same words always give the same vector. If none is known, it is zeros, with a warning.

        Parameters
        ----------
        doc_words : list of str
            The document's tokens. For text that is not yet split, use `infer_vectors`.
        alpha, min_alpha : float, optional
            The learning rate of the first pass and of the last. By default, the model's.
        epochs : int, optional
            Passes over the document. By default, the model's.

        Returns
        -------
        ndarray of float32, shape (vector_size,)
        """
        return self._inference(alpha, min_alpha, epochs).of_one(doc_words)

    def infer_vectors(
        self,
        documents: Source,
        alpha: float | None = None,
        min_alpha: float | None = None,
        epochs: int | None = None,
        *,
        progress: bool = False,
    ) -> Matrix:
        """Find the vectors of many documents, on `workers` threads. Each is what it is alone.

        Parameters
        ----------
        documents : any source of text
            As for training: strings, token lists, files or a table. Tags are passed over.
        alpha, min_alpha, epochs : optional
            As in `infer_vector`.
        progress : bool, default False
            Show a bar on standard error.

        Returns
        -------
        ndarray of float32, shape (documents, vector_size)

        Examples
        --------
        >>> model = Doc2Vec(["cats purr", "dogs bark"] * 20, vector_size=8, tokens="words")
        >>> model.infer_vectors(["Dogs purr!", "Cats bark."]).shape
        (2, 8)
        """
        return self._inference(alpha, min_alpha, epochs).of_many(documents, progress)

    @refusing_steps
    def similarity_unseen_docs(
        self,
        doc_words1: Iterable[Key],
        doc_words2: Iterable[Key],
        alpha: float | None = None,
        min_alpha: float | None = None,
        epochs: int | None = None,
    ) -> float:
        """The cosine between the inferred vectors of two documents.

        Parameters
        ----------
        doc_words1, doc_words2 : list of str
            The documents' tokens.
        alpha, min_alpha, epochs : optional
            As in `infer_vector`.
        """
        pair = doc_words1, doc_words2
        one, other = (cosine.unit(self.infer_vector(w, alpha, min_alpha, epochs)) for w in pair)
        return np.float64(one @ other)

    save_word2vec_format = files.save_word2vec_format

    def init_sims(self, replace: bool = False) -> None:
        """Measure the tags' vectors now, rather than at the first query.

        Parameters
        ----------
        replace : bool, default False
            Scale them to length 1. The words' vectors, which inference uses, stay as they are.
        """
        self.dv.init_sims(replace)

    def reset_from(self, other_model: Any) -> None:
        """Start afresh, untrained, with a copy of another model's words and tags.

        Parameters
        ----------
        other_model : Doc2Vec
            Its words and tags keep their order. This model keeps its settings.
        """
        keys, numbering = [], Numbering()
        if isinstance(other_model, Doc2Vec):
            keys, numbering = [*other_model.dv.index_to_key], other_model._numbering  # noqa: SLF001
        rows = random_rows(len(keys), self.settings.vector_size, self.settings.seed + _TAG_SEED, 0)
        with interrupts.held():
            super().reset_from(other_model)
            self.dv.storage, self.dv.vocabulary = DenseStorage(rows), Vocabulary(keys)
            self._numbering = numbering
            self._hold_inputs(self.settings)

    def fit(self, source: Source, y: object = None) -> Self:
        """Train afresh, as a step of a scikit-learn Pipeline.

        A model that was trained in another way than by `fit`, or loaded, is kept as it is, like
        the word vectors of a `DocumentVectors`.

        Parameters
        ----------
        source : any source of text
            The documents.
        y : optional
            Ignored.
        """
        self._fit(source)
        return self

    def fit_transform(self, source: Source, y: object = None) -> Matrix:
        """`fit`, then `transform`, reading `source` once. `y` is ignored.

        The rows are inferred, not taken from `dv`, so that they are like those of later documents.
        """
        return self.infer_vectors(self._fit(source))

    def transform(self, source: Source) -> Matrix:
        """`infer_vectors` of the documents in `source`, under scikit-learn's name."""
        return self.infer_vectors(source)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """A name for each column, as scikit-learn would form it. `input_features` is ignored."""
        return np.array([f"doc2vec{i}" for i in range(self.settings.vector_size)], object)

    def set_params(self, **params: Any) -> Self:
        """Change some of the constructor's keywords, given as `params`. Fit again afterwards."""
        if "dm_mean" in params:
            params["cbow_mean"] = params.pop("dm_mean")
        return super().set_params(**params)

    def __sklearn_clone__(self) -> Self:
        """Clones share the weights of a model that `fit` keeps."""
        is_kept = self.__sklearn_is_fitted__() and not self._is_from_fit
        return sharing(self) if is_kept else super().__sklearn_clone__()

    def _fit(self, source: Any) -> Any:
        """Returns the source, to be read again."""
        if self.__sklearn_is_fitted__() and not self._is_from_fit:
            return source
        fresh = self.__sklearn_clone__()
        data = fresh.reader.read(source, fresh.text_options, fresh.settings)
        fresh.build_vocab(data)
        fresh.train(data)
        vars(self).update(vars(fresh), reader=self.reader, _is_from_fit=True)
        return data

    def _trained_vectors(self) -> dict[str, KeyedVectors]:
        return {"wv": self.wv, "dv": self.dv}

    def _add_inputs(
        self, data: VocabularySource, added: Addition, settings: Doc2VecSettings
    ) -> list[int]:
        update = added.first_row > 0
        numbering = self._numbering if update else Numbering()
        known = self.dv.key_to_index if update else {}
        tags, numbering = numbering.for_vocabulary(data, known)
        keys = new_keys(tags, known, settings.vector_size)
        rows = random_rows(len(keys), settings.vector_size, settings.seed + _TAG_SEED, len(known))
        is_padded = PADDING in added.keys or (update and PADDING in self.wv)
        if settings.mode is Mode.DM_CONCAT and not is_padded:
            added = added._replace(keys=[*added.keys, PADDING], counts=np.append(added.counts, 1))
        copied = super()._add_inputs(data, added, settings)
        if not update:
            self.dv.storage, self.dv.vocabulary = DenseStorage(rows), Vocabulary(keys)
        elif keys:
            self.dv.add_vectors(keys, rows.view)
        self._numbering = numbering
        return copied

    def _hold_inputs(self, settings: Doc2VecSettings) -> None:
        super()._hold_inputs(settings)
        storage = self.dv.storage
        if not len(self.dv):  # it may have been made before vector_size was set
            storage = self.dv.storage = KeyedVectors(settings.vector_size).storage
        shape = len(self.dv), settings.vector_size
        if not isinstance(storage, DenseStorage) or storage.view.shape != shape:
            raise BadValue(
                "model.dv no longer has one row of vector_size floats for each tag",
                "put it back, or make a new Doc2Vec",
            )
        self.weights.hold("extra", Role.LOCAL, storage.rows)

    def _device(self, task: SgdTask, corpus: Corpus) -> DocumentDevice:
        if self.comm is not None:
            raise BadValue("Doc2Vec trains on one machine", "set model.comm to None")
        if has_locks(self.dv, "vectors_lockf"):
            raise BadValue(
                "Doc2Vec cannot lock the vectors of tags",
                "reset model.dv.vectors_lockf to ones, and leave their documents out of training",
            )
        assert isinstance(task.settings, Doc2VecSettings)
        learner = self._learner_for(task.settings)
        documents = learner.documents(corpus.encoded.line_starts(), *self._tag_rows(corpus))
        return DocumentDevice(task, learner, documents)

    def _tag_rows(self, corpus: Corpus) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        assert isinstance(corpus, TaggedCorpus)
        rows = self.dv.key_to_index
        return self._numbering.for_training(corpus, rows).rows_in(rows)

    def _described(self, call: Call[Doc2VecSettings]) -> dict[str, Any]:
        """The same words with other tags are another corpus."""
        run = super()._described(call)
        return run | {"corpus": [run["corpus"], digest(self._tag_rows(call.data))]}

    def _inference(
        self, alpha: float | None, min_alpha: float | None, epochs: int | None
    ) -> Inference:
        """As in gensim, 0 stands for the model's value."""
        changes = {"alpha": alpha or None, "min_alpha": min_alpha or None, "epochs": epochs or None}
        settings = self.settings.changed(**changes).checked()
        if not len(self.wv):
            raise BadValue("this Doc2Vec has no vocabulary yet", "train or fit it first")
        with self.wv.vocabulary.lock:
            self._align(settings)
            self.weights.check_trained("outputs", "nodes")
            held, names = self.weights.matrices, ["outputs", "nodes", *["vectors"] * settings.dm]
            matrices = {name: held[name].padded() for name in names if name in held}
            return Inference(self._learner_for(settings), matrices, self.wv, self.text_options)

    def _learner_for(self, settings: Doc2VecSettings) -> Learner:
        padding = self.wv.vocabulary.row(PADDING) if settings.mode is Mode.DM_CONCAT else 0
        if padding is None:
            raise BadValue(f"model.wv lacks the padding word {PADDING!r}", "make a new Doc2Vec")
        return Learner(settings, self._tables(settings), padding)

    def _entries(self) -> Entries:
        return super()._entries() | {TAGS: self.dv}

    def _store(self) -> State:
        info, arrays = super()._store()
        return info | {"first_numbers": self._numbering.firsts}, arrays

    def _restore_weights(self, info: Info, arrays: Entries) -> None:
        super()._restore_weights(info, arrays)
        self.dv = restored(KeyedVectors, {}, container.inside(TAGS, arrays))
        firsts = dict(info["first_numbers"])
        self._numbering = Numbering({text: int(first) for text, first in firsts.items()})

    def __repr__(self) -> str:
        shape = f"vocab={len(self.wv)}, tags={len(self.dv)}, vector_size={self.vector_size}"
        return f"{type(self).__name__}<{self.settings.mode.name.lower()}, {shape}>"
