"""An exported encoder's graphs and tokenizer, run over many rows of token ids."""

from collections.abc import Iterator, Sequence

from wordvec.base.arrays import Array
from wordvec.base.extras import require
from wordvec.base.parallel import in_order
from wordvec.contextual import folder
from wordvec.contextual.folder import Folder
from wordvec.contextual.graph import Floats, Graph
from wordvec.contextual.text import Framed, Tokenizer, in_any_order, padded, sorted_batches
from wordvec.errors import BadValue

# Enough rows for the matrix products to run at full speed, and few enough to stay in cache.
BATCH_TOKENS = 256


class Network:
    def __init__(self, name: str, exported: Folder, workers: int) -> None:
        self.name = name
        self.folder = exported
        self.settings = exported.settings
        self.tokenizer = Tokenizer(exported.path)
        require("onnxruntime", "onnx")  # graphs load later; a missing extra is reported now
        self._workers = workers
        self._graphs: dict[tuple[str, int], Graph] = {}

    def graph(self, file: str = folder.MODEL, threads: int | None = None) -> Graph:
        """Loaded on first use."""
        key = file, threads or self._workers
        if key not in self._graphs:
            self._graphs[key] = Graph(self.folder.path / file, key[1])
        return self._graphs[key]

    def last_layer(self, feed: dict[str, Array]) -> Floats:
        return self.graph().run(feed, self.settings["layers"][-1:])[0]

    def cased(self, text: str) -> str:
        return text.lower() if self.settings["lower_case"] else text

    def lacks(self, part: str) -> BadValue:
        """The error for what a repository's own graph leaves out."""
        return BadValue(
            f"{self.name} came as a ready ONNX file that gives only the last layer, and no {part}; "
            "load the model with its PyTorch weights, or its folder from `wordvec export`"
        )

    def states(
        self, rows: Sequence[Sequence[int]], layers: Sequence[int]
    ) -> Iterator[tuple[int, list[Floats]]]:
        """For each row, in any order: its index, and [framed tokens, size] from each layer."""
        framed = list(map(self.tokenizer.frame.around, rows))
        for index, found in self.outputs(framed, [self.settings["layers"][n] for n in layers]):
            yield index, [layer[: len(framed[index][0])] for layer in found]

    def outputs(
        self, rows: Sequence[Framed], names: list[str]
    ) -> Iterator[tuple[int, list[Floats]]]:
        """For each row, in any order: its index, and its part of each output, padding included."""
        batches = list(sorted_batches([len(ids) for ids, _ in rows], BATCH_TOKENS))
        # A batch for each thread beats all threads on one batch, if there are enough to go round.
        side_by_side = len(batches) >= 2 * self._workers
        graph = self.graph(threads=1 if side_by_side else None)

        def run(batch: list[int]) -> list[tuple[int, list[Floats]]]:
            feed = padded([rows[index] for index in batch], self.settings["pad"])
            found = graph.run(in_any_order(feed) if "perm_mask" in graph.inputs else feed, names)
            return [(index, [each[place] for each in found]) for place, index in enumerate(batch)]

        for results in in_order(run, batches, self._workers if side_by_side else 1):
            yield from results
