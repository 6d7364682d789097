"""FastText: skip-gram and CBOW on subwords, under gensim's names."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from wordvec.base.docstrings import parameters_from
from wordvec.base.keys import Key, pack
from wordvec.errors import BadValue
from wordvec.io.container import Info
from wordvec.io.paths import StrPath
from wordvec.io.storable import Entries
from wordvec.models.fasttext.cuda import SubwordCudaDevice
from wordvec.models.fasttext.kernel import SubwordDevice
from wordvec.models.fasttext.settings import FastTextSettings
from wordvec.models.fasttext.weights import FastTextWeights
from wordvec.models.word2vec.model import Word2Vec
from wordvec.text.corpus.corpus import Corpus
from wordvec.text.options import GivenPhrases
from wordvec.text.reading import Source
from wordvec.text.tables.table import Columns
from wordvec.text.tokens import Tokens
from wordvec.training.callbacks import CallbackAny2Vec
from wordvec.training.cluster.ranks import Communicator
from wordvec.training.cpu import limits
from wordvec.training.sgd.settings import TrimRule
from wordvec.training.sgd.task import SgdTask
from wordvec.training.sgd.weights import random_rows
from wordvec.training.sgd_model import SgdModel
from wordvec.training.vocabulary import Addition, VocabularySource, add_keys
from wordvec.vectors.fasttext import FastTextKeyedVectors
from wordvec.vectors.freezing import has_locks, locked
from wordvec.vectors.keyed import KeyedVectors
from wordvec.vectors.storage.subword import SubwordStorage
from wordvec.vectors.subwords.embeddings import Embeddings
from wordvec.vectors.subwords.hashing import MAX_ROWS, spell
from wordvec.vectors.vocabulary import Vocabulary


@parameters_from(Word2Vec)
class FastText(SgdModel[FastTextSettings, FastTextWeights]):
    """Word vectors made of character n-grams, so that an unseen word has a vector too.

    A word is the mean of its own row and of its n-grams' rows. The n-grams and their hash are
    fastText's, and the keywords and defaults gensim's. All else is as in `Word2Vec`: the sources of
    text, `build_vocab` and `train`, the loss history, checkpoints, files and clusters.

    Parameters
    ----------
    sg : {0, 1}, default 0
        1 for skip-gram, in which a word's subwords predict each word around it; 0 for CBOW.
    alpha : float, default 0.025
        Learning rate at the start. fastText's own default is 0.05.
    min_count : int, default 5
        Leave out words that occur less often. They still get vectors from their n-grams.
    word_ngrams : int, default 1
        Must be 1, as in gensim. `TextClassifier` has word n-grams.
    sample : float, default 0.001
        Subsampling threshold for frequent words; 0 keeps all. fastText's own default is 0.0001.
    min_alpha : float, default 0.0001
        Learning rate at the end of its linear decay.
    ns_exponent : float, default 0.75
        Negatives are drawn in proportion to count ** exponent. fastText uses 0.5.
    cbow_mean : {0, 1}, default 1
        CBOW takes the mean of the context's rows; 0 for their sum.
    min_n, max_n : int, default 3 and 6
        The fewest and the most characters in an n-gram, the marks of a word's ends included.
        With ``max_n < min_n`` there are no n-grams.
    bucket : int, default 2,000,000
        Rows that the n-grams are hashed into. They take ``4 * bucket * vector_size`` bytes.
    device : {"cpu", "cuda", "cuda:N"}, default "cpu"
        Likewise.
    freeze : list of words or "pretrained", optional
        Words whose vectors do not change. Their n-grams are frozen too.
    hashfxn, null_word, batch_words, **keywords
        Ignored, for gensim, as in `Word2Vec`.

    Attributes
    ----------
    wv : FastTextKeyedVectors
        The vectors of known and unknown words.

    Examples
    --------
    >>> model = FastText([["the", "cats", "sat"]] * 50, vector_size=8, bucket=1000, sample=0)
    >>> model.wv["cat"].shape, model.wv.has_index_for("cat")
    ((8,), False)
    """

    __module__ = "wordvec"
    _KIND, _SETTINGS = "fasttext", FastTextSettings
    _WEIGHTS, _CUDA = FastTextWeights, SubwordCudaDevice

    wv: FastTextKeyedVectors

    def __init__(
        self,
        sentences: Source = None,
        corpus_file: StrPath | None = None,
        sg: int = 0,
        hs: int = 0,
        vector_size: int = 100,
        alpha: float = 0.025,
        window: int | None = 5,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        word_ngrams: int = 1,
        sample: float = 1e-3,
        seed: int | None = 1,
        workers: int | None = None,
        min_alpha: float = 0.0001,
        negative: int = 5,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        hashfxn: object = hash,
        epochs: int = 5,
        null_word: int = 0,
        min_n: int = 3,
        max_n: int = 6,
        sorted_vocab: int = 1,
        bucket: int = 2_000_000,
        trim_rule: TrimRule | None = None,
        batch_words: int = 10_000,
        callbacks: Iterable[CallbackAny2Vec] = (),
        max_final_vocab: int | None = None,
        shrink_windows: bool = True,
        *,
        batched: bool = False,
        softmax: bool = False,
        deterministic: bool = False,
        device: str = "cpu",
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
        comm: Communicator = None,
        **keywords: Any,
    ) -> None:
        if word_ngrams != 1:
            raise BadValue("word_ngrams must be 1", "for word n-grams, use TextClassifier")
        self._construct(sentences, locals(), keywords | {"null_word": null_word})

    def _new_vectors(self) -> FastTextKeyedVectors:
        size, hashing = self.settings.vector_size, self.settings.hashing()
        return FastTextKeyedVectors(size, hashing.min_n, hashing.max_n, hashing.bucket)

    def _add_inputs(
        self, data: VocabularySource, added: Addition, settings: FastTextSettings
    ) -> list[int]:
        size, hashing, keys = settings.vector_size, settings.hashing(), added.keys
        known = added.first_row
        if hashing.rows + known + len(keys) > MAX_ROWS:
            raise BadValue(f"words and buckets exceed {MAX_ROWS:,}", "lower bucket")
        limits.check_memory(settings, known + len(keys), hashing.rows)
        given = np.zeros((len(keys), size), np.float32)
        copied = added.copy_pretrained(given)
        if known:
            storage = self.wv.storage
            storage.add_words(keys)
            own = random_rows(len(keys), size, settings.seed, hashing.rows + known)
            storage.embeddings.word_rows[known:] = own.view
        else:
            rows = random_rows(hashing.rows + len(keys), size, settings.seed, 0, settings.workers)
            embeddings = Embeddings(hashing, rows, buckets_first=True)
            storage = SubwordStorage(embeddings, pack(map(spell, keys)))
        if copied:
            storage.write([known + row for row in copied], given[copied])
        if known:
            add_keys(self.wv, added)
        else:
            self.wv.storage, self.wv.vocabulary = storage, Vocabulary(keys, added.counts)
        return copied

    def _hold_inputs(self, settings: FastTextSettings) -> None:
        storage, wanted = self.wv.storage, settings.hashing()
        if not isinstance(storage, SubwordStorage) or len(storage) != len(self.wv):
            raise BadValue("model.wv no longer has n-grams, and a row for each key")
        found = storage.embeddings.hashing
        if (found.min_n, found.max_n, found.rows) != (wanted.min_n, wanted.max_n, wanted.rows):
            raise BadValue(
                f"the vectors have n-grams of {found.min_n} to {found.max_n} characters in "
                f"{found.rows:,} buckets, and the settings differ",
                "make a new FastText to change min_n, max_n or bucket",
            )
        self.weights.hold_inputs(storage, self.wv.vocabulary)

    def _device(self, task: SgdTask, corpus: Corpus) -> SubwordDevice:
        ngrams = self.weights.ngrams
        rows = {"vectors_ngrams_lockf": ngrams.count, "vectors_vocab_lockf": len(self.wv)}
        locks = None
        if has_locks(self.wv, *rows):
            locks = np.concatenate([locked(self.wv, *pair) for pair in rows.items()])
        return SubwordDevice(task, ngrams, locks)

    def _restore_weights(self, info: Info, arrays: Entries) -> None:
        super()._restore_weights(info, arrays)
        if not isinstance(self.wv, FastTextKeyedVectors):
            raise ValueError("it has no n-grams")
