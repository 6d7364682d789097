"""The model object of the `fasttext` module."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wordvec.base import checks
from wordvec.base.docstrings import method_parameters_from
from wordvec.base.locks import cached_property
from wordvec.base.rows import Matrix, Rows
from wordvec.errors import BadType, BadValue
from wordvec.fasttext import reading, supervised
from wordvec.fasttext.args import Args, in_fasttext_terms
from wordvec.fasttext.binding import Binding, loss_name, model_name
from wordvec.fasttext.meter import Meter
from wordvec.fasttext.queries import Queries
from wordvec.io.paths import StrPath
from wordvec.models.classifier.model import from_stored, to_stored
from wordvec.models.classifier.texts import Texts
from wordvec.training.settings import values_for
from wordvec.vectors.subwords import binary
from wordvec.vectors.subwords.embeddings import Embeddings
from wordvec.vectors.subwords.hashing import END_WORD, spell
from wordvec.vectors.subwords.quantized import Quantized


def _bytes(text: object) -> bytes:
    if not isinstance(text, str | bytes):
        raise BadType(f"expected a string, not {text!r:.60}", "leave out missing values")
    return text if isinstance(text, bytes) else spell(text)


def _line(text: object) -> bytes:
    if b"\n" in (line := _bytes(text)):
        raise BadValue("a text must be one line", "replace each '\\n' with a space")
    return line


def _decoded(words: Iterable[bytes], errors: str) -> list[str]:
    return [word.decode("utf-8", errors) for word in words]


@method_parameters_from("""
on_unicode_error : str, default "strict"
    How words and labels are decoded: `errors` of `bytes.decode`.
""")
class Model:
    """A fastText model, from `load_model` or a training function. It can be pickled.

    Its settings, such as `dim` and `lr`, are attributes.

    Parameters
    ----------
    model_path : str or Path
        A .bin or .ftz file.
    args : None
        Internal: the training functions supply it.
    """

    __module__ = "wordvec.fasttext"  # the path that its pickles name
    _args: Args
    _queries: Queries

    def __init__(self, model_path: StrPath | binary.ModelFile, args: Args | None = None) -> None:
        file = model_path if isinstance(model_path, binary.ModelFile) else binary.read(model_path)
        self._become(file, args or Args.of_header(file.header))

    def _become(self, file: binary.ModelFile, args: Args) -> None:
        args = replace(args, dim=file.header.dim, bucket=file.header.bucket)
        settings = asdict(args) | {"loss": loss_name(args.loss)}
        vars(self).update(settings, _args=args, _queries=Queries(file, args.prefix))

    @property
    def f(self) -> Binding:
        """Stands for fastText's C++ object, with `predict`, `getArgs` and its other methods."""
        file = self._queries.file
        names = {"loss": loss_name(file.header.loss), "model": model_name(file.header.model)}
        return Binding(self, asdict(self._args) | names)

    def __getstate__(self) -> dict[str, Any]:
        attributes = {name: value for name, value in vars(self).items() if name[0] != "_"}
        attributes["loss"] = self._args.loss  # a string, which names no class
        model = to_stored(self._queries.file)
        return {"model": model, "args": asdict(self._args), "attributes": attributes}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._become(from_stored(*state["model"]), Args(**state["args"]))
        vars(self).update(state["attributes"], loss=loss_name(self._args.loss))

    def __getitem__(self, word: str) -> Matrix:
        return self.get_word_vector(word)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self._queries.word_id(spell(word)) >= 0

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    @cached_property
    def words(self) -> list[str]:
        """The dictionary's words, the most frequent first."""
        return self.get_words()

    @cached_property
    def labels(self) -> list[str]:
        """The labels, the most frequent first; of an unsupervised model, the words."""
        return self.get_labels()

    def get_words(self, include_freq: bool = False, on_unicode_error: str = "strict") -> Any:
        """The words; with `include_freq` (default False), the words and an array of counts."""
        file = self._queries.file
        words = _decoded(file.words.unpack(), on_unicode_error)
        return (words, file.word_counts.copy()) if include_freq else words

    def get_labels(self, include_freq: bool = False, on_unicode_error: str = "strict") -> Any:
        """The labels; with `include_freq` (default False), the labels and an array of counts."""
        if (file := self._queries.file).header.model != "supervised":
            return self.get_words(include_freq, on_unicode_error)
        labels = _decoded(file.labels, on_unicode_error)
        return (labels, file.label_counts.copy()) if include_freq else labels

    def get_dimension(self) -> int:
        """The size of the vectors."""
        return self._queries.file.header.dim

    def is_quantized(self) -> bool:
        """Whether the input matrix is quantised."""
        return isinstance(self._queries.file.inputs.matrix, Quantized)

    def get_word_id(self, word: str) -> int:
        """The index of `word` in the dictionary, where the labels follow the words; or -1."""
        if (index := self._queries.word_id(_bytes(word))) < 0 and self.get_label_id(word) >= 0:
            return self._queries.file.inputs.words + self.get_label_id(word)
        return index

    def get_label_id(self, label: str) -> int:
        """The index of `label` among the labels, or -1."""
        labels, wanted = self._queries.file.labels, _bytes(label)
        return labels.index(wanted) if wanted in labels else -1

    def get_subword_id(self, subword: str) -> int:
        """The row of the n-gram `subword` in the input matrix, or -1 if it has none."""
        inputs = self._queries.file.inputs
        if not (hashing := inputs.hashing).bucket:
            return -1
        bucket = int(hashing.buckets_of([_bytes(subword)])[0])
        if hashing.kept is None:
            return inputs.words + bucket
        positions = hashing.kept[hashing.kept[:, 0] == bucket, 1]
        return inputs.words + int(positions[0]) if len(positions) else -1

    def get_subwords(
        self, word: str, on_unicode_error: str = "strict"
    ) -> tuple[list[str], NDArray[np.int64]]:
        """`word` itself, if it is known, and its n-grams; and their rows in the input matrix."""
        ngrams, rows = self._queries.subwords(_bytes(word))
        return _decoded(ngrams, on_unicode_error), rows

    def get_line(self, text: str | list[str], on_unicode_error: str = "strict") -> Any:
        """The words of `text`, with </s>, and its known labels; for a list, lists of both."""
        if isinstance(text, list):
            lines = [self.get_line(line, on_unicode_error) for line in text]
            return [words for words, _ in lines], [labels for _, labels in lines]
        queries, tokens = self._queries, [*reading.split(_line(text)), END_WORD]
        labels = [token for token in tokens if token in queries.file.labels]
        words = [
            token
            for token in tokens
            if queries.word_id(token) >= 0
            or not (token in labels or token.startswith(queries.prefix))
        ]
        return _decoded(words, on_unicode_error), _decoded(labels, on_unicode_error)

    def get_word_vector(self, word: str) -> Matrix:
        """The mean of the rows of `word` and of its n-grams; zeros if there are none."""
        return self._queries.word_vectors([_bytes(word)])[0]

    def get_sentence_vector(self, text: str) -> Matrix:
        """The mean unit vector of the words in `text`; for a classifier, of its features."""
        return self._queries.sentence_vectors(_line(text) + b"\n")[0]

    def get_input_vector(self, ind: int) -> Matrix:
        """Row `ind` of the input matrix."""
        row = checks.integer("ind", ind, 0, len(self._queries.file.inputs.matrix) - 1)
        return self._queries.input_rows(np.array([row]))[0]

    def get_nearest_neighbors(
        self, word: str, k: int = 10, on_unicode_error: str = "strict"
    ) -> list[tuple[float, str]]:
        """(cosine, word) for the `k` (default 10) words nearest to `word`."""
        return self._neighbours([word], k, on_unicode_error)

    def get_analogies(
        self, wordA: str, wordB: str, wordC: str, k: int = 10, on_unicode_error: str = "strict"
    ) -> list[tuple[float, str]]:
        """(cosine, word) for the `k` (default 10) words nearest to `wordA` - `wordB` + `wordC`."""
        return self._neighbours([wordA, wordB, wordC], k, on_unicode_error)

    def _neighbours(self, words: list[str], k: int, errors: str) -> list[tuple[float, str]]:
        found = self._queries.neighbours(list(map(_bytes, words)), k)
        return [(score, word.decode("utf-8", errors)) for score, word in found]

    def predict(
        self,
        text: str | Iterable[str],
        k: int = 1,
        threshold: float = 0.0,
        on_unicode_error: str = "strict",
    ) -> tuple[Any, Any]:
        """The most probable labels. A list of texts is predicted on all cores.

        Parameters
        ----------
        text : str or list of str
            Each is one line.
        k : int, default 1
            The most labels to give for a text; -1 for all.
        threshold : float, default 0.0
            The least probability.

        Returns
        -------
        labels, probabilities
            A tuple and a float64 array; for a list, a list of lists and one of float32 arrays.
        """
        queries = self._queries
        is_one = isinstance(text, str | bytes) or not isinstance(text, Iterable)
        model, texts = queries.classifier, Texts.of(map(_line, [text] if is_one else text))
        labels, probabilities = [], []
        for answers in model.predict(texts, k, threshold, queries.workers, like_fasttext=True):
            for found, chances in answers.lists():
                labels.append([model.labels[n].decode("utf-8", on_unicode_error) for n in found])
                probabilities.append(chances)
        if is_one:
            return tuple(labels[0]), probabilities[0].astype(np.float64)
        return labels, probabilities

    def test(self, path: StrPath, k: int = 1, threshold: float = 0.0) -> tuple[int, float, float]:
        """Lines, precision and recall on the labelled file `path`.

        `k` (default 1) and `threshold` (default 0.0) are as for `predict`.
        """
        measured = self._queries.measure(path, k, threshold)
        return measured.examples, measured.counts().precision, measured.counts().recall

    def test_label(
        self, path: StrPath, k: int = 1, threshold: float = 0.0
    ) -> dict[str, dict[str, float]]:
        """As `test`, for each label: its "precision", "recall" and "f1score"; NaN if undefined.

        `path`, `k` (default 1) and `threshold` (default 0.0) are as for `test`.
        """
        counts = map(self._queries.measure(path, k, threshold).counts, range(len(self.labels)))
        return {
            label: {"precision": own.precision, "recall": own.recall, "f1score": own.f1}
            for label, own in zip(self.labels, counts, strict=True)
        }

    def get_meter(self, path: StrPath, k: int = -1) -> Meter:
        """Precision and recall on `path` at any threshold, for `k` labels (default -1, all)."""
        return Meter(self._queries.measure(path, k, 0), self.get_label_id)

    def _check_dense(self) -> None:
        if self.is_quantized():
            raise BadValue("the model is quantised", "use the .bin file that it was made from")

    def get_input_matrix(self) -> Matrix:
        """A copy of the words' rows and then the buckets'. The model must not be quantised."""
        self._check_dense()
        inputs = self._queries.file.inputs
        return np.concatenate([inputs.word_rows, inputs.bucket_rows])

    def get_output_matrix(self) -> Matrix:
        """A copy of the output matrix. The model must not be quantised."""
        self._check_dense()
        outputs = self._queries.file.outputs
        assert isinstance(outputs, Rows)
        return np.array(outputs.view)

    def set_matrices(self, input_matrix: ArrayLike, output_matrix: ArrayLike) -> None:
        """Replace both matrices with copies of `input_matrix` and `output_matrix`, of any width."""
        self._check_dense()
        file = self._queries.file
        inputs, outputs = (
            np.array(m, np.float32, order="C") for m in (input_matrix, output_matrix)
        )
        size = max(inputs.shape[1], 1) if inputs.ndim == 2 else file.header.dim
        shapes = (len(file.inputs.matrix), size), (len(file.outputs), size)
        if (inputs.shape, outputs.shape) != shapes:
            raise BadValue(f"expected matrices of {shapes}, not of {inputs.shape, outputs.shape}")
        header = file.header._replace(dim=size)
        embeddings = Embeddings(file.inputs.hashing, Rows(inputs))
        file = replace(file, header=header, inputs=embeddings, outputs=Rows(outputs))
        self._become(file, self._args)

    @in_fasttext_terms()
    def quantize(
        self,
        input: StrPath | None = None,
        qout: bool = False,
        cutoff: int = 0,
        retrain: bool = False,
        epoch: int | None = None,
        lr: float | None = None,
        thread: int | None = None,
        verbose: int | None = None,
        dsub: int = 2,
        qnorm: bool = False,
    ) -> None:
        """Make a classifier small, in place.

        Parameters
        ----------
        input : str or Path, optional
            The training text, for `retrain`.
        qout : bool, default False
            Quantise the output matrix too.
        cutoff : int, default 0
            Keep only so many words and n-grams; 0 for all.
        retrain : bool, default False
            Train again after the cutoff.
        epoch, lr, thread, verbose : optional
            For that training; by default the model's.
        dsub : int, default 2
            Columns that are coded in one byte.
        qnorm : bool, default False
            Code the rows' norms apart.
        """
        given = values_for(Args, locals()) | {"input": input or ""}
        args = self._args.changed(**given).checked()
        self._become(supervised.quantize(self._queries.classifier, args).file(), self._args)
        vars(self).pop("words", None)

    def save_model(self, path: StrPath) -> None:
        """Write fastText's format to `path`, atomically."""
        binary.save(path, self._queries.file)
