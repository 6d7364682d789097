"""Text from T5 and GPT-2, by beam search."""

import math
from dataclasses import dataclass
from typing import Literal

from wordvec.base import checks, machine
from wordvec.base.docstrings import parameters_from
from wordvec.contextual import exporting, folder
from wordvec.contextual.beam import BeamSearch, ScoredTokens
from wordvec.contextual.decoding import Decoding
from wordvec.contextual.encoder import Encoder
from wordvec.contextual.graph import Graph
from wordvec.contextual.text import Tokenizer, checked
from wordvec.errors import BadValue
from wordvec.io.paths import StrPath

MAX_BEAMS = 1024


@dataclass(frozen=True, kw_only=True)
class Hypothesis:
    """One result of a search. It holds what is new, without the prompt.

    Attributes
    ----------
    text : str
        The generated text.
    score : float
        Its log-probability over ``len(token_ids) ** length_penalty``.
    token_ids : tuple of int
        Its tokens.
    finished : bool
        Whether the model ended it, rather than `max_new_tokens`.
    """

    text: str
    score: float
    token_ids: tuple[int, ...]
    finished: bool


@parameters_from(Encoder)
class Generator:
    """An encoder-decoder (T5) or decoder-only (GPT-2) model."""

    def __init__(
        self,
        model: StrPath,
        *,
        revision: str | None = None,
        workers: int | None = None,
        progress: bool = False,
    ) -> None:
        workers = machine.worker_count(workers)
        exported = exporting.load(model, "generator", revision=revision, progress=progress)
        self._name, self._settings = str(model), exported.settings
        self._tokenizer = Tokenizer(exported.path).inner
        self._step = Graph(exported.path / folder.MODEL, workers)
        self._reader = None
        if folder.PROMPT in exported.files:
            self._reader = Graph(exported.path / folder.PROMPT, workers)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._name!r})"

    @property
    def commit(self) -> str | None:
        """The hub's commit that the model came from, if that is known."""
        return self._settings.get("commit")

    def generate(
        self,
        prompt: str,
        *,
        num_beams: int = 4,
        max_new_tokens: int = 20,
        min_new_tokens: int = 0,
        num_return_sequences: int | None = None,
        length_penalty: float = 1.0,
        early_stopping: bool | Literal["never"] = False,
        no_repeat_ngram_size: int = 0,
    ) -> list[Hypothesis]:
        """The best continuations, best first: one for each beam, or `num_return_sequences`.

        The options mean what they do in transformers' `generate`.

        Parameters
        ----------
        prompt : str
            The text to continue or, for T5, to answer.
        num_beams : int, default 4
            Sequences kept at each step; 1 is greedy.
        max_new_tokens, min_new_tokens : int, default 20 and 0
            Bounds on the length.
        num_return_sequences : int, optional
            How many results; by default one for each beam.
        length_penalty : float, default 1.0
            The score is log-probability / tokens ** `length_penalty`; higher favours longer texts.
        early_stopping : bool or "never", default False
            Once `num_beams` texts have ended, True stops; False goes on while a live beam scores
            better; "never" goes on while one still could.
        no_repeat_ngram_size : int, default 0
            No run of this many tokens occurs twice. 0 allows any.
        """
        beams = checks.integer("num_beams", num_beams, 1, MAX_BEAMS)
        if num_return_sequences is not None:
            checks.integer("num_return_sequences, given num_beams,", num_return_sequences, 1, beams)
        most = checks.integer("max_new_tokens", max_new_tokens, 1, self._settings["positions"])
        start = self._settings["start"]
        ids = self._tokenizer.encode(checked("the prompt", prompt)).ids
        if not ids and start is None:
            raise BadValue("the prompt is empty, and this model has no start token; give some text")
        ids = ids or [start]
        search = BeamSearch(
            beams,
            most,
            checks.integer("min_new_tokens, given max_new_tokens,", min_new_tokens, 0, most),
            self._settings["ends"],
            checks.number("length_penalty", length_penalty, -10, 10),
            checks.choice("early_stopping", early_stopping, [False, True, "never"]),
            checks.integer("no_repeat_ngram_size", no_repeat_ngram_size, 0),
            (start,) if self._reader else tuple(ids),
        )
        self._check_room(len(ids), search)
        found = search.run(Decoding(self._step, self._reader, start, ids))
        return [self._hypothesis(each) for each in found[:num_return_sequences]]

    def _check_room(self, prompt: int, search: BeamSearch) -> None:
        positions = self._settings["positions"]
        room = positions if self._reader else positions - search.max_tokens
        if prompt > room:
            raise BadValue(
                f"the prompt has {prompt:,} tokens, and the model has room for {room:,}; shorten it"
                + ("" if self._reader else ", or lower max_new_tokens")
            )
        shapes = [shape for name, shape in self._step.inputs.items() if name.startswith("past_")]
        a_token = 4 * sum(math.prod(shape[1::2]) for shape in shapes)
        tokens = search.beams * (len(search.opening) + search.max_tokens)
        machine.check_memory(2 * a_token * tokens, "the search's cache", "use fewer beams")

    def _hypothesis(self, found: ScoredTokens) -> Hypothesis:
        finished = found.tokens[-1] in self._settings["ends"]
        text = self._tokenizer.decode(found.tokens[:-1] if finished else found.tokens)
        return Hypothesis(text=text, score=found.score, token_ids=found.tokens, finished=finished)
