"""ELMo's published files: options.json, and the weights in HDF5."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wordvec.base import checks
from wordvec.base.extras import require
from wordvec.contextual.graph import Floats, first_line
from wordvec.errors import BadValue, file_errors
from wordvec.io.paths import StrPath

CHARACTERS = 261  # 256 bytes and five marks


@dataclass(frozen=True)
class ElmoConfig:
    cell: int
    size: int  # of one direction's output
    layers: int
    cell_clip: float | None
    output_clip: float | None
    skip: bool
    character_size: int
    filters: tuple[tuple[int, int], ...]  # width, count
    highways: int
    activation: str
    word_length: int  # in characters, with the two that mark a word's ends

    @property
    def features(self) -> int:
        return sum(count for _, count in self.filters)


def read_options(path: StrPath) -> ElmoConfig:
    with file_errors("read", path):
        data = Path(path).read_bytes()
    try:
        options = json.loads(data)
        lstm, cnn = options["lstm"], options["char_cnn"]
        clips = [lstm.get(name) for name in ("cell_clip", "proj_clip")]
        cell_clip, output_clip = (checks.positive("a clip", c) if c else None for c in clips)
        length = checks.integer(
            "max_characters_per_token", cnn["max_characters_per_token"], 3, 1000
        )
        return ElmoConfig(
            checks.integer("dim", lstm["dim"]),
            checks.integer("projection_dim", lstm["projection_dim"]),
            checks.integer("n_layers", lstm.get("n_layers", 1), 1, 100),
            cell_clip,
            output_clip,
            bool(lstm.get("use_skip_connections")),
            checks.integer("embedding.dim", cnn["embedding"]["dim"]),
            tuple(
                (
                    checks.integer("a filter's width", width, 1, length),
                    checks.integer("a filter's count", count),
                )
                for width, count in cnn["filters"]
            ),
            checks.integer("n_highway", cnn.get("n_highway", 0), 0, 100),
            checks.choice("activation", cnn["activation"], ["relu", "tanh"]),
            length,
        )
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else first_line(error)
        raise BadValue(
            f"{path} is not the options of an ELMo model ({cause}); "
            "give options.json first, then weights.hdf5"
        ) from error


def cell_name(direction: int, layer: int) -> str:
    return f"RNN_{direction}/RNN/MultiRNNCell/Cell{layer}/LSTMCell"


def _shapes(options: ElmoConfig) -> dict[str, tuple[int, ...]]:
    features, size, cell = options.features, options.size, options.cell
    shapes: dict[str, tuple[int, ...]] = {"char_embed": (CHARACTERS, options.character_size)}
    for index, (width, count) in enumerate(options.filters):
        shapes[f"CNN/W_cnn_{index}"] = 1, width, options.character_size, count
        shapes[f"CNN/b_cnn_{index}"] = (count,)
    for index in range(options.highways):
        for part in ("carry", "transform"):
            shapes[f"CNN_high_{index}/W_{part}"] = features, features
            shapes[f"CNN_high_{index}/b_{part}"] = (features,)
    # A projection that would not shrink its input is not stored.
    if features != size:
        shapes |= {"CNN_proj/W_proj": (features, size), "CNN_proj/b_proj": (size,)}
    for direction in (0, 1):
        for layer in range(options.layers):
            name = cell_name(direction, layer)
            shapes |= {f"{name}/W_0": (2 * size, 4 * cell), f"{name}/B": (4 * cell,)}
            if size != cell:
                shapes[f"{name}/W_P_0"] = cell, size
    return shapes


def read_weights(path: StrPath, options: ElmoConfig) -> dict[str, Floats]:
    h5py = require("h5py", "onnx")
    weights = {}
    with file_errors("read", path), Path(path).open("rb") as raw:
        try:
            with h5py.File(raw) as file:
                for name, shape in _shapes(options).items():
                    found = getattr(file.get(name), "shape", "missing")
                    if found != shape:
                        raise BadValue(
                            f"in {path}, {name} is {found}, and the options call for {shape}; "
                            "give the two files of one model"
                        )
                    weights[name] = np.asarray(file[name], np.float32)
        except OSError as error:
            raise BadValue(
                f"{path} is not a whole HDF5 file ({first_line(error)}); download the weights again"
            ) from error
    return weights
