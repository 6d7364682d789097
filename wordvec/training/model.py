"""Base class for the constructor, `build_vocab`, `train` and `save` workflow."""

import copy
import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, SupportsIndex, TypeVar

from wordvec.base import checks, interrupts, mapped
from wordvec.base.arrays import Arrays
from wordvec.base.keys import Key
from wordvec.errors import BadValue, warn
from wordvec.io import container, storable
from wordvec.io.atomic import again_if_replaced
from wordvec.io.container import Info
from wordvec.io.extensions import check_native_extension
from wordvec.io.paths import StrPath, given_path
from wordvec.io.storable import PICKLED, Entries, State, Storable
from wordvec.text.options import TextOptions
from wordvec.text.reading import Source
from wordvec.training import collapse, runs
from wordvec.training.best_epoch import BestEpoch
from wordvec.training.checkpoint import Checkpoint, digest, origin_of
from wordvec.training.cluster.driver import ClusterDriver, ClusterJob, agreed_run, together
from wordvec.training.cluster.ranks import Communicator
from wordvec.training.cuda.card import card_for
from wordvec.training.driver import Diverged, Driver
from wordvec.training.gensim_names import check_keywords
from wordvec.training.history import Epoch, entry_of, plot_loss
from wordvec.training.job import Cursor, Job, is_finite
from wordvec.training.options import RunOptions
from wordvec.training.parameters import RECORDS, Call, Configured, S
from wordvec.training.pretrained import frozen_rows, open_pretrained
from wordvec.training.reading import CorpusReader, one_source
from wordvec.training.settings import values_for
from wordvec.training.vocabulary import NotReady
from wordvec.training.weights import Weights
from wordvec.vectors.keyed import KeyedVectors
from wordvec.vectors.locking import EditLock

if TYPE_CHECKING:
    from matplotlib.figure import Figure

logger = logging.getLogger(__name__)


W = TypeVar("W", bound=Weights)

_SAFE_RATES = 4  # times the default. Above that a run may diverge, so the weights are copied first.


class EmbeddingModel(Configured[S], Storable, ABC, Generic[S, W]):
    """Joins a record of settings, the weights and a reader, and hands jobs to the driver.

    A subclass has the public signatures, and fills in the abstract methods. Their data is what its
    reader makes of a source. A call checks all that it can before it changes anything.
    Whatever adds rows, or reads several matrices together, holds the lock of `wv`'s vocabulary.
    """

    _STORED: ClassVar[tuple[str, ...]] = (
        *RECORDS, "wv", "weights", "history", "reader", "comm", "_pretrained_keys", "_run_start",
        "_origin", "runs",
    )  # fmt: skip
    _OTHER_FORMATS = "write the vectors alone with model.wv.save"
    _READER: ClassVar[type[CorpusReader]] = CorpusReader

    wv: KeyedVectors
    comm: Communicator

    def _set_up(self, settings: S, text_options: TextOptions) -> None:
        self.settings, self.text_options, self.reader = settings, text_options, self._READER()
        self.weights: W = self._new_weights()
        self.history: list[Epoch] = []
        self.runs: list[runs.TrainingRun] = []
        self.stop_training, self.comm = False, None
        self.bytes_sent_per_epoch = 0  # by the busiest rank, in the latest run on a cluster
        self._options = RunOptions()
        self._pretrained_keys: list[Key] = []
        self._run_start = 0  # where the latest run begins in the history
        self._origin: str | None = None  # of an unfinished run that has a checkpoint

    def _construct(
        self, source: Source, arguments: dict[str, Any], unknown: dict[str, Any]
    ) -> None:
        """Train on `source` or, without one, keep the options for the calls that follow.

        `arguments` are the constructor's `locals()`, and `unknown` those that it has no use for.
        """
        with together(comm := arguments.get("comm")) as cluster:
            check_keywords(unknown, arguments, type(self).__name__)
            source = one_source(source, arguments.get("corpus_file"), optional=True)
            kinds: tuple[Any, ...] = self._SETTINGS, TextOptions, RunOptions
            settings, text, options = (kind(**values_for(kind, arguments)) for kind in kinds)
            if cluster:
                cores, seed = cluster.fair_cores(), cluster.from_lead(settings.checked().seed)
                agreed = replace(settings, workers=cores, seed=seed)
                settings = agreed.changed(workers=settings.workers, seed=settings.seed)
            self._set_up(settings.checked(), text)
            self.wv, self.comm = self._new_vectors(), comm
            call = self._prepared(Call(source, self.settings, options, cluster))
            if source is None:
                self._options = call.options
                return
            call = self._read(call)
            self._build_vocab(call, update=False)
            self._train(replace(call, settings=self.settings))
            self.reader = self._READER()

    @contextmanager
    def _calling(
        self, method: str, arguments: dict[str, Any], unknown: dict[str, Any], **changes: object
    ) -> Iterator[Call[S]]:
        """The same for `build_vocab` or `train`, which also make `changes` to the settings."""
        options = self._options.changed(**values_for(RunOptions, arguments))
        with together(self.comm) as cluster:
            check_keywords(unknown, arguments, f"{type(self).__name__}.{method}")
            source = one_source(arguments["corpus_iterable"], arguments["corpus_file"])
            yield Call(source, self._checked_settings(**changes), options, cluster)

    @abstractmethod
    def _new_weights(self) -> W: ...

    def _new_vectors(self) -> KeyedVectors:
        return KeyedVectors(self.settings.vector_size)

    @abstractmethod
    def _add_words(
        self, data: Any, settings: S, pretrained: KeyedVectors | None, update: bool
    ) -> list[Key]:
        """Give new words their rows, all at once or not at all. Return the pretrained ones."""

    @abstractmethod
    def _match_weights(self, settings: S) -> None:
        """Bring the weights into line with `wv`, which is the user's to edit, or raise."""

    @abstractmethod
    def _job(self, call: Call[S]) -> Job | None:
        """The run on the call's data; or None, if that has none of the model's words."""

    @abstractmethod
    def _edit_adopter(self) -> Callable[[], None]:
        """A function that gives the weights of a run what its callbacks did to the vectors."""

    def _trained_vectors(self) -> dict[str, KeyedVectors]:
        """The attributes that training changes."""
        return {"wv": self.wv}

    def _open_pretrained(
        self, source: KeyedVectors | StrPath | None, settings: S
    ) -> KeyedVectors | None:
        return open_pretrained(source, settings.vector_size)

    def _settings_for(self, data: Any, settings: S) -> S:
        """The settings of a run on this data."""
        return settings

    def _publish(self) -> None:
        """Make `wv` show the weights as training has left them."""
        self.weights.changed()

    def _prepared(self, call: Call[S]) -> Call[S]:
        """With its options checked, the pretrained vectors opened and the held-out text read."""
        settings, options, cluster = call.settings, call.options, call.cluster
        card_for(settings, cluster)  # raises before any text is read
        options = options.for_following_rank() if cluster and not cluster.leads else options
        options = options.checked()
        pretrained, held_out = self._open_pretrained(options.pretrained, settings), options.held_out
        if held_out is not None:
            held_out = self.reader.read(held_out, self.text_options, settings, is_held_out=True)
        return replace(call, options=replace(options, pretrained=pretrained, held_out=held_out))

    def _read(self, call: Call[S]) -> Call[S]:
        text, shown = self.text_options, bool(call.options.progress)
        data = self.reader.read(call.data, text, call.settings, call.cluster, progress=shown)
        return replace(call, data=data)

    def _checked_settings(self, **changes: object) -> S:
        """The settings for a call that changes the model, with those changes that are not None."""
        if self.weights.training.locked():
            raise BadValue("this model is being trained; wait for that run, or use another model")
        return self.settings.changed(**changes).checked()

    def _align(self, settings: S | None = None) -> None:
        try:
            with self.wv.vocabulary.lock:
                self._match_weights(settings or self.settings)
        except BadValue as error:
            if error.cure:
                raise
            cure = f"pass model.wv as pretrained= to a new {type(self).__name__}"
            raise BadValue(error.cause, cure) from None

    def _build_vocab(self, call: Call[S], update: bool) -> None:
        if not update and self.__sklearn_is_fitted__():
            raise BadValue(
                "build_vocab would discard the trained vectors; pass update=True to add words, "
                f"or make a new {type(self).__name__}"
            )
        if known := len(self.wv) if update else 0:
            mapped.verify(*self.weights.arrays().values())
            self._align(call.settings)
        call = self._read(self._prepared(call))
        data, settings, pretrained = call.data, call.settings, call.options.pretrained
        with (lock := self.wv.vocabulary.lock), interrupts.held():
            copied = lock.edit(self._add_words, data, settings, pretrained, known > 0)
            self.settings, self._origin = settings.after_vocabulary(), None
            if not known:
                self._pretrained_keys = []
            self._pretrained_keys += copied
        logger.info(
            "vocabulary: %s words, %s of them new, of %s distinct ones in the text (min_count=%d)",
            *map("{:,}".format, (len(self.wv), len(self.wv) - known, len(data.encoded.counts))),
            settings.min_count,
        )

    def _train(self, call: Call[S]) -> tuple[list[Epoch], Any]:
        """Returns the run's epochs, and the source as it was read."""
        if not len(self.wv):
            raise NotReady("the model has no vocabulary yet; call build_vocab first")
        mapped.verify(*self.weights.arrays().values())
        self._align(call.settings)
        call = self._prepared(call)
        # A trained model's settings may be another program's defaults, or have served a past run.
        fresh = (one for one in call.settings.complaints() if not self.__sklearn_is_fitted__())
        for message in (*fresh, *call.options.complaints()):
            warn(message)
        frozen = frozen_rows(call.options.freeze, self.wv, self._pretrained_keys)
        data = self._read(call).data
        settings, earlier = self._settings_for(data, call.settings), self.settings
        call = replace(call, data=data, settings=settings, frozen=frozen)
        run = self._described(call) if call.cluster or call.options.checkpoint else {}
        run = agreed_run(call.cluster, self.wv, run) if call.cluster else run
        if (job := self._job(call)) is None:
            warn(
                "nothing was learnt, since no word of the corpus is in the model's vocabulary; "
                "call build_vocab(update=True) first"
            )
            return [], data
        record = call.record(self.text_options, len(self._pretrained_keys))
        logger.info("training %r: epochs=%d, workers=%d", self, job.epochs, settings.workers)
        with self.weights.training:
            usual: Any = next(field.default for field in fields(settings) if field.name == "alpha")
            undo = self._undoer() if settings.alpha > _SAFE_RATES * usual else None
            try:
                self.settings = settings
                finished = self._run(job, call.options, run, record)
            except BaseException as error:
                self.settings = earlier
                if undo and isinstance(error, Diverged):
                    undo()
                raise
            finally:
                self.weights.changed()
        self._origin = None
        if finished:
            self._check_outcome(finished, data)
        return finished, data

    def _undoer(self) -> Callable[[], None]:
        """A function that puts the weights and the history back as they are now, from a copy."""
        arrays = {name: array.copy() for name, array in self.weights.arrays().items()}
        history, start, origin = self.history[:], self._run_start, self._origin
        run_count = len(self.runs)

        def undo() -> None:
            with interrupts.held():
                self.weights.assign(arrays)
                self.history[:], self._run_start, self._origin = history, start, origin
                del self.runs[run_count:]
                self._publish()

        return undo

    def _run(
        self, job: Job, options: RunOptions, run: dict[str, Any], record: dict[str, Any]
    ) -> list[Epoch]:
        def begin(cursor: Cursor) -> None:
            runs.add_run(self.runs, record, cursor.first_epoch)
            self._run_begins(cursor.first_epoch)

        checkpoint, best = None, BestEpoch(self.weights) if options.n_iter_no_change else None
        if options.checkpoint is not None:
            check_native_extension(options.checkpoint)
            storable.plain("phrases", self.text_options.state()[0].get("phrases"))  # may raise
            origin = origin_of(self._numbers())
            seconds = options.checkpoint_seconds
            checkpoint = Checkpoint(options.checkpoint, seconds, run, origin, self._write, best)
            checkpoint.resume(self._KIND, self._other_origins(), self._resume)
            self._origin = checkpoint.origin
        driver = (ClusterDriver if isinstance(job, ClusterJob) else Driver)(
            job,
            self,
            options,
            checkpoint,
            best=best,
            publish=self._publish,
            adopt=self._edit_adopter(),
            on_begin=begin,
        )
        finished = driver.run()
        self.bytes_sent_per_epoch = getattr(driver, "bytes_sent_per_epoch", 0)
        return finished

    def _described(self, call: Call[S]) -> dict[str, Any]:
        """All that shapes a run's result. A checkpoint of another run is refused."""
        held_out = call.options.held_out
        return {
            **call.settings.shaping(),
            "corpus": call.data.encoded.digest(),
            "held_out": None if held_out is None else held_out.encoded.digest(),
            "freeze": None if call.frozen is None else digest([call.frozen]),
        }

    def _check_outcome(self, finished: list[Epoch], data: Any) -> None:
        """Warn if these epochs have left vectors that are of no use."""
        if len(data.encoded.counts) >= collapse.FEWEST_ROWS:  # a small update collapses nothing
            for name, vectors in self._trained_vectors().items():
                collapse.warn_of_collapse(name, vectors)

    def _other_origins(self) -> Iterator[str | None]:
        """A model that was interrupted in a run may take it up."""
        yield self._origin

    def _run_begins(self, first_epoch: int) -> None:
        self._run_start = first_epoch

    def _resume(self, stored: container.Stored) -> None:
        history = [Epoch(**entry) for entry in stored.info["history"]]
        with interrupts.held():
            self.weights.assign(stored.arrays)
            self.history[:] = history

    def _numbers(self) -> Arrays:
        """The words and all that training changes, by their names in a file."""
        arrays = storable.arrays_of(self._entries())
        return {
            name: a for name, a in arrays.items() if not name.endswith(("attributes", "_lockf"))
        }

    def _entries(self) -> Entries:
        """The vectors, and the weights that those do not hold."""
        weights = self.weights.arrays().items()
        return {"": self.wv} | {n: a for n, a in weights if not n.endswith(("vectors", "inputs"))}

    def _lock_for_storing(self) -> EditLock:
        return self.wv.vocabulary.lock

    def _store(self) -> State:
        self._align()
        (info, arrays), options = self.text_options.state(), self._options
        info["options"] = self.settings.stored()
        info["history"] = list(map(entry_of, self.history))
        info["runs"] = runs.stored_runs(self.runs)
        if options.held_out is None:
            info["stopping"] = {"n_iter_no_change": options.n_iter_no_change, "tol": options.tol}
        if options.freeze is not None:
            arrays["freeze"] = storable.plain("freeze", options.freeze)
        if self._pretrained_keys:
            arrays["pretrained_keys"] = self._pretrained_keys[:]
        info[PICKLED] = {
            "settings": vars(self.settings),  # as they were given
            "folder": self.text_options.folder,
            "options": vars(options),
            "origin": self._origin,
            "comm": None if self.history else self.comm,
            "seconds": [epoch.seconds for epoch in self.history],
        }
        return info, arrays | self._entries()

    def _restore(self, info: Info, arrays: Entries) -> None:
        kept, text = info.get(PICKLED, {}), TextOptions.restore(info, arrays)
        if given := kept.get("settings"):
            settings: Any = self._SETTINGS.given(given)
        else:
            settings = self._SETTINGS.restored(info["options"])
        self._set_up(settings, replace(text, folder=kept.get("folder")))
        self.history = [Epoch(**entry) for entry in info["history"]]
        self.runs = runs.restored_runs(info.get("runs", ()))
        for place, seconds in enumerate(kept.get("seconds", ())):
            self.history[place] = replace(self.history[place], seconds=seconds)
        options = info.get("stopping", {}) | {"freeze": storable.json_entry(arrays.get("freeze"))}
        self._options, self.comm = RunOptions(**kept.get("options", options)), kept.get("comm")
        self._origin = info["run"]["origin"] if "run" in info else kept.get("origin")
        self._pretrained_keys = list(storable.json_entry(arrays.get("pretrained_keys", [])))
        self.wv = storable.restored(KeyedVectors, {}, arrays)
        self._restore_weights(info, arrays)
        self.weights.follow(self.wv.vocabulary)

    @abstractmethod
    def _restore_weights(self, info: Info, arrays: Entries) -> None:
        """Take over what a subclass has stored, once `wv` is in place."""

    def save(self, path: StrPath) -> None:
        """Write the whole model, atomically, so that it can be loaded and trained further.

        Parameters
        ----------
        path : path
            The native file to write, by custom with the extension .wordvec. For the vectors
            alone, in any format, call `model.wv.save`.
        """
        check_native_extension(given_path(path), self._OTHER_FORMATS)
        options, is_waiting = self._options, not (self.history or self.weights.training.locked())
        if options.pretrained is not None and not len(self.wv):
            raise BadValue(
                "a file cannot hold pretrained=", "call build_vocab first, or use pickle"
            )
        if options.held_out is not None and options.n_iter_no_change and is_waiting:
            raise BadValue(
                "a file cannot hold held_out=, which decides when training stops",
                "give it to train() instead, or use pickle",
            )
        self._write(path, {}, {})

    def _write(self, path: StrPath, extra: Info, extra_arrays: Arrays) -> None:
        """A `tokens` function is left out. The loaded model refuses raw text until it is set."""
        with self.wv.vocabulary.lock:
            info, entries = self._store()
            if not all(map(is_finite, (arrays := storable.arrays_of(entries)).values())):
                raise BadValue(
                    f"the model holds NaN or infinity, so {given_path(path)} was not written; "
                    "train a new one with a lower alpha"
                )
            info["tokens"] = None if callable(info["tokens"]) else info["tokens"]
            storable.write(self, path, info | extra, arrays | extra_arrays)

    @classmethod
    @again_if_replaced
    def load(cls, path: StrPath, mmap: str | None = None, *, verify: bool = False) -> Self:
        """Open a saved model, a checkpoint, or gensim's file of this class. No code in it is run.

        Parameters
        ----------
        path : str or Path
            The file, which is never changed. A native one is mapped rather than read. gensim's
            may be compressed, and needs the .npy or .npz files that were saved beside it.
        mmap : {None, "r", "c"}, default None
            With "r", mapped arrays are read-only, and training works on a copy.
        verify : bool, default False
            Check the checksums of a native file's mapped arrays too, which reads all of it.
        """
        checks.choice("mmap", mmap, (None, "r", "c"))
        if (model := cls._load_other(path, mmap)) is not None:
            return model
        if Path(path := given_path(path)).is_file() and not container.is_native(path):
            raise BadValue(
                f"{path} is not a native wordvec file; open a vector file with KeyedVectors.load"
            )
        stored = container.load(path, cls._KIND, writable=mmap != "r", verify=verify)
        return storable.restored(cls, stored.info, stored.arrays, path)

    @classmethod
    def _load_other(cls, path: StrPath, mmap: str | None) -> Self | None:
        """The model, if this is another program's file of it."""
        return None

    def plot_loss(self, path: StrPath | None = None, *, ax: Any = None) -> "Figure":
        """Draw the loss of each epoch. The figure shows inline in Jupyter.

        Parameters
        ----------
        path : str or Path, optional
            Also write it, as .png, .svg or .pdf.
        ax : matplotlib.axes.Axes, optional
            Where to draw; by default, in a new figure.
        """
        return plot_loss(self.history, path, ax)

    def __sklearn_is_fitted__(self) -> bool:
        return bool(self.history) or self.weights.are_trained()

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        """A callback decides no answer, so one that pickle refuses does not cost the model."""
        self._align()
        model, options = self, self._options.picklable(self)
        if options is not self._options:
            vars(model := storable.sharing(self)).update(_options=options)
        return object.__reduce_ex__(model, protocol)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """The copy shares the options, and so reports to the same callbacks."""
        twin = memo[id(self)] = object.__new__(type(self))
        memo.update({id(shared): shared for shared in (vars(self._options), self.comm)})
        twin.__setstate__(copy.deepcopy(self.__getstate__(), memo))
        return twin

    def __repr__(self) -> str:
        shape = f"vocab={len(self.wv)}, vector_size={self.settings.vector_size}"
        return f"{type(self).__name__}<{shape}, alpha={self.settings.alpha}>"
