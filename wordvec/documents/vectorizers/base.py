"""Base class for the estimators that count terms: the vectorizers and DocumentVectors."""

from dataclasses import dataclass, field, replace
from typing import Any

from wordvec.io.container import Info
from wordvec.io.storable import Entries, State, Storable
from wordvec.text.estimator import TextEstimator
from wordvec.text.options import TextOptions
from wordvec.text.reading import Source
from wordvec.text.terms import Rule, Text

# What their methods take.
PARAMETERS = """
source : path or iterable
    A file with a document on each line, a folder with one in each file, a table (see
    `column`), or an iterable of strings or of token lists. A lone string is a path.
y : default None
    Ignored; for scikit-learn.
input_features : default None
    Ignored; for scikit-learn.
"""


@dataclass(kw_only=True, eq=False, repr=False)
class TermEstimator(TextEstimator, Storable):
    """Reads documents by a rule for terms, and stores its parameters.

    What a fit has learnt is one object that never changes, `_learnt`, which holds its rule too. So
    a thread that transforms, or a fit that fails, leaves the estimator as before or as after.
    """

    _STORED = ("_learnt", "_frozen", "_given")

    _learnt: Any = field(default=None, init=False)
    _frozen: tuple[Any, Any] = field(default=(None, None), init=False)  # `phrases`, as they were

    def _check(self) -> None:
        """Raise for a bad parameter, before any text is read."""

    def _rule(self, *, afresh: bool = False) -> Rule:
        """The parameters' rule. Phrases stay as they were at the fit, or at their first use."""
        given, frozen = self._frozen
        if afresh or given is not self.phrases:
            frozen = TextOptions(phrases=self.phrases).phrases
            if not afresh:
                self._frozen = self.phrases, frozen
        ngram_range = getattr(self, "ngram_range", (1, 1))
        return Rule.checked(self.tokens, ngram_range, self.stop_words, frozen, self.stemmer)

    def _rule_in_use(self) -> Rule:
        return learnt.tally.rule if (learnt := self._learnt) else self._rule()

    def _keep(self, learnt: Any) -> None:
        vars(self).update(_learnt=learnt, _frozen=(self.phrases, learnt.tally.rule.phrases))

    def _options(self, rule: Rule) -> TextOptions:
        return TextOptions(rule.tokens, self.encoding, self.errors, self.column, rule.phrases)

    def _read(self, source: Source, rule: Rule, keep_case: bool = False) -> Text:
        self._check()
        return Text(source, rule, self._options(rule), self.workers, keep_case)

    def _has_state(self) -> bool:
        return self._learnt is not None or self._frozen[1] is not None

    def _store(self) -> State:
        """The parameters, with the phrases as they froze. A subclass adds what it has learnt."""
        text, arrays = self._options(replace(self._rule_in_use(), tokens=self.tokens)).state()
        params = self.get_params(deep=False)
        others = {name: params[name] for name in params if name not in (*text, "phrases")}
        return {"params": others, "text": text}, arrays

    def _restore(self, info: Info, arrays: Entries) -> None:
        """The first versions have `tokens` and `encoding` among the other parameters."""
        options = TextOptions.restore(info["params"] | info.get("text", {}), arrays)
        vars(self).update(info["params"] | options.keywords())

    def _take_attributes(self, attributes: dict[str, Any]) -> None:
        """A pickle has the parameters as they were given, and the phrases also as they froze."""
        frozen = self.phrases
        super()._take_attributes(attributes)
        if frozen is not None:
            self._frozen = self.phrases, frozen
