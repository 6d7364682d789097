"""scikit-learn's own checks, on every estimator.

It skips estimators of text, since its data are numbers. So each estimator here gets a subclass that
spells a row of numbers as a sentence.
"""

import copy
import functools
from pathlib import Path

import numpy as np
import pytest
from sklearn.utils import estimator_checks

import wordvec
from wordvec.contextual import Encoder

WORDS = [f"{name}{number}" for name in "abc" for number in range(5)]
VECTORS = wordvec.KeyedVectors.from_arrays(WORDS, np.eye(len(WORDS), dtype=np.float32))
SMALL = {"vector_size": 8, "min_count": 1, "workers": 1}


def sentences(rows):
    if not hasattr(rows, "__array__") or np.asarray(rows).dtype.kind not in "fi":
        return rows
    rows = np.asarray(rows)
    return [" ".join(f"{'abc'[at % 3]}{int(x) % 5}" for at, x in enumerate(row)) for row in rows]


@functools.cache
def reading_numbers(kind):
    def wrapped(method):
        @functools.wraps(method)
        def call(self, source, *arguments, **keywords):
            return method(self, sentences(source), *arguments, **keywords)

        return call

    names = ("fit", "partial_fit", "fit_transform", "transform", "predict", "predict_proba")
    methods = {n: wrapped(getattr(kind, n)) for n in (*names, "score") if hasattr(kind, n)}
    made = type(f"Numeric{kind.__name__}", (kind,), methods | {"__module__": __name__})
    globals()[made.__name__] = made  # for pickle
    return made


ESTIMATORS = {
    "OneHot": lambda: reading_numbers(wordvec.OneHot)(),
    "BagOfWords": lambda: reading_numbers(wordvec.BagOfWords)(),
    "Tfidf": lambda: reading_numbers(wordvec.Tfidf)(),
    "DocumentVectors": lambda: reading_numbers(wordvec.DocumentVectors)(VECTORS, weighting="tfidf"),
    "training DocumentVectors": lambda: reading_numbers(wordvec.DocumentVectors)(
        copy.deepcopy(wordvec.Word2Vec(**SMALL))  # joblib hashes even an empty array's strides
    ),
    "TextClassifier": lambda: reading_numbers(wordvec.TextClassifier)(epochs=5, **SMALL),
    "Doc2Vec": lambda: reading_numbers(wordvec.Doc2Vec)(sample=0, **SMALL),
    "Phrases": lambda: reading_numbers(wordvec.Phrases)(),
    "Encoder": lambda: reading_numbers(Encoder)(Path(__file__).parent / "fixtures/onnx-bert-v1"),
    "StaticEncoder": lambda: reading_numbers(wordvec.StaticEncoder).load(
        Path(__file__).parent / "fixtures/static-v1"
    ),
}
FOR_ALL = [
    "estimator_cloneable", "estimator_tags_renamed", "valid_tag_types", "estimator_repr",
    "get_params_invariance", "set_params", "no_attributes_set_in_init", "fit_score_takes_y",
    "parameters_default_constructible", "do_not_raise_errors_in_init_or_set_params",
    "estimators_overwrite_params", "dont_overwrite_parameters", "estimators_fit_returns_self",
    "estimators_unfitted", "fit_check_is_fitted", "dict_unchanged",
]  # fmt: skip
ON_ROWS = [
    "fit_idempotent", "estimators_pickle", "pipeline_consistency", "methods_subset_invariance",
    "methods_sample_order_invariance",
]  # fmt: skip
FOR_CLASSIFIERS = [
    "classifiers_classes", "classifiers_one_label", "classifiers_regression_target",
    "requires_y_none", "supervised_y_no_nan", "sample_weights_list", "sample_weights_pandas_series",
    "sample_weights_not_an_array", "sample_weights_shape", "sample_weights_not_overwritten",
    "all_zero_sample_weights_error", "classifiers_one_label_sample_weights",
]  # fmt: skip
CHECKS_AT_ONCE = "do_not_raise_errors_in_init_or_set_params"
NOT_APPLICABLE = {
    "OneHot": ["methods_sample_order_invariance"],  # a row for each word, not for each document
    "Encoder": [CHECKS_AT_ONCE],  # its constructor opens the model
    "StaticEncoder": [CHECKS_AT_ONCE],
    # The last two have gensim's constructors, which train, and gensim's keywords and attributes.
    "Phrases": [CHECKS_AT_ONCE, "parameters_default_constructible", *ON_ROWS],  # it gives text
    "Doc2Vec": [
        CHECKS_AT_ONCE, "parameters_default_constructible", "no_attributes_set_in_init",
        "dont_overwrite_parameters", "fit_score_takes_y", "pipeline_consistency",
    ],
}  # fmt: skip


def checks_of(name):
    more = FOR_CLASSIFIERS if name == "TextClassifier" else ["transformers_unfitted"]
    needless = ["transformers_unfitted"] * ("Encoder" in name) + NOT_APPLICABLE.get(name, [])
    return [check for check in (*FOR_ALL, *ON_ROWS, *more) if check not in needless]


@pytest.mark.filterwarnings("ignore")  # the checks' data are too few to learn from
@pytest.mark.parametrize(
    ("name", "check"), [(name, check) for name in ESTIMATORS for check in checks_of(name)]
)
def test_scikit_learns_check(name, check):
    getattr(estimator_checks, f"check_{check}")(name, ESTIMATORS[name]())
