"""What scikit-learn is told of wordvec's transformers."""

from typing import Any


def text_transformer_tags() -> Any:
    """The tags of a transformer that takes documents and needs no targets."""
    from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

    return Tags(
        estimator_type=None,
        target_tags=TargetTags(required=False),
        transformer_tags=TransformerTags(preserves_dtype=[]),
        input_tags=InputTags(two_d_array=False, string=True),
    )
