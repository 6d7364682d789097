"""Opening a model of sentence vectors, whichever class it needs."""

from contextlib import suppress
from typing import Any

from wordvec.contextual.encoder import Encoder
from wordvec.contextual.source import StaticModelGiven
from wordvec.contextual.static import StaticEncoder
from wordvec.errors import BadValue
from wordvec.io.container import is_native
from wordvec.io.paths import StrPath, given_path


def open_encoder(model: StrPath, *, int8: bool = False, **options: Any) -> Encoder | StaticEncoder:
    """`options` are keywords that both classes take. One that is None is left to the model."""
    options = {name: value for name, value in options.items() if value is not None}
    if not is_native(given_path(model)):
        with suppress(StaticModelGiven):
            return Encoder(model, int8=int8, **options)
    if int8:
        raise BadValue(f"{model} is a static model, which has no 8-bit form", "leave out --int8")
    return StaticEncoder.load(model, **options)
