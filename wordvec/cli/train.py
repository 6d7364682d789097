"""`wordvec train`: from text to a saved model or vector file."""

import sys
from dataclasses import asdict
from inspect import signature
from pathlib import Path
from typing import Any

import click

from wordvec.cli import options, querying
from wordvec.cli.help import SectionedCommand
from wordvec.cli.settings import setting_options
from wordvec.cli.train_help import SECTIONS
from wordvec.cli.wildcards import file_argument
from wordvec.errors import BadValue, Terminated, WordvecError, warn
from wordvec.io.extensions import check_native_extension
from wordvec.io.guards import check_outputs
from wordvec.io.streams import extension_of
from wordvec.models import GloVe, Word2Vec
from wordvec.models.doc2vec import Doc2Vec
from wordvec.models.doc2vec.settings import Doc2VecSettings
from wordvec.models.fasttext import FastText, save_facebook_model
from wordvec.models.fasttext.settings import FastTextSettings
from wordvec.models.glove.settings import GloveSettings
from wordvec.models.node2vec.model import Node2Vec
from wordvec.models.node2vec.settings import Node2VecSettings
from wordvec.models.word2vec.settings import Word2VecSettings
from wordvec.text.corpus.shares import check_shareable
from wordvec.text.options import TextOptions
from wordvec.training.cluster.driver import together
from wordvec.training.cluster.ranks import Cluster, launched, launched_first, world
from wordvec.training.history import check_plot
from wordvec.training.options import RunOptions
from wordvec.vectors.formats.writing import check_keys, format_for, labels_path

METHODS: dict[str, tuple[Any, dict[str, Any]]] = {
    "cbow": (Word2Vec, {"sg": 0}),
    "skipgram": (Word2Vec, {"sg": 1}),
    "glove": (GloVe, {}),
    "doc2vec": (Doc2Vec, {}),
    "node2vec": (Node2Vec, {}),
}
FILE = click.Path(path_type=Path)


@click.command("train", cls=SectionedCommand, sections=SECTIONS)
@file_argument("corpus", nargs=-1, required=True)
@options.output("Where the result goes.", type=FILE)
@click.option(
    "--method",
    type=click.Choice(list(METHODS)),
    default="cbow",
    show_default=True,
    help="The model; cbow and skipgram are word2vec's.",
)
@setting_options({"word2vec": Word2VecSettings, "glove": GloveSettings}, skip=["sg"])
@click.option("--subwords", is_flag=True, help="Make words of character n-grams, as fastText does.")
@setting_options({"": FastTextSettings}, skip=Word2VecSettings.rules())
@setting_options({"": Doc2VecSettings}, skip=Word2VecSettings.rules())
@setting_options({"": Node2VecSettings}, skip=Word2VecSettings.rules())
@options.text("whitespace")
@click.option("--folder", type=FILE, help="Where to keep temporary files, which can be large.")
@click.option("--pretrained", type=FILE, help="Vectors to start from, in any format.")
@click.option(
    "--freeze", metavar="FILE|pretrained", help="Words to keep as they are: a list, or those given."
)
@click.option("--held-out", type=FILE, help="Text to measure the loss on after each epoch.")
@click.option("--checkpoint", type=FILE, help="Save the run here; the same command resumes it.")
@setting_options({"": RunOptions})
@click.option("--plot-loss", type=FILE, help="Draw the loss curve as .png, .svg or .pdf.")
@click.option("--mpi", is_flag=True, help="Train on all the ranks that mpiexec or srun started.")
@options.progress
@options.as_json
def command(mpi: bool, **arguments: Any) -> None:
    """Train word vectors on text.

    CORPUS is files or folders, plain or compressed, a saved Corpus, or - for standard input. The
    output's file extension picks its format: .wordvec (the whole model), .bin (word2vec binary),
    .txt or .vec (word2vec text), or .csv, .tsv, .parquet or .npz.

    \b
    Example:
      wordvec train corpus.txt --tokens words -o model.wordvec
    """
    if mpi:
        _train_on_cluster(arguments)
        return
    if launched() > 1 and launched_first():
        warn(f"each of the {launched()} processes trains alone; add --mpi to train them together")
    _train(None, **arguments)


def _train_on_cluster(arguments: dict[str, Any]) -> None:
    cluster = Cluster(world())
    if cluster.ranks == 1 and not launched():
        warn("--mpi found no other ranks, so this one trains alone; start it with mpiexec or srun")
    if not options.was_typed("progress"):
        arguments["progress"] = True  # a launcher hides the terminal behind a pipe
    try:
        with cluster.together():
            _train(cluster.comm, **arguments)
    except (WordvecError, KeyboardInterrupt) as error:
        if cluster.leads:
            raise
        status = 143 if isinstance(error, Terminated) else 130
        sys.exit(status if isinstance(error, KeyboardInterrupt) else 1)  # rank 0 says why


def _train(
    comm: Any,
    corpus: tuple[str, ...],
    output: Path,
    method: str,
    subwords: bool,
    plot_loss: Path | None,
    progress: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    model_class, fixed = METHODS[method]
    if subwords and model_class is not Word2Vec:
        raise BadValue(f"--subwords does not apply to --method {method}; leave it out")
    model_class = FastText if subwords else model_class
    keywords = _given_keywords(model_class, method, settings)
    if "tag_column" in keywords:
        keywords["tag_column"] = options.column_named(keywords["tag_column"])
    paths = [Path(name) for name in corpus]
    is_native = format_for(output) == "native"
    frozen_list = None if keywords.get("freeze") == "pretrained" else keywords.get("freeze")
    writes = comm is None or comm.rank == 0
    if writes:
        labels = labels_path(output) if format_for(output) == "projector" else None
        # A checkpoint is read first, and is never written over a file of another kind.
        others = [settings[name] for name in ("held_out", "pretrained", "checkpoint", "phrases")]
        check_outputs([output, labels, plot_loss], [*corpus, frozen_list, *others])
    if is_native:
        check_native_extension(output, "end it in .bin, .txt, .csv or .npz for the vectors alone")
    if plot_loss and writes:
        check_plot(plot_loss)
    if comm is not None and comm.size > 1:
        for path in filter(None, [frozen_list, settings["pretrained"], settings["phrases"]]):
            check_shareable(str(path))
    if frozen_list is not None:
        keywords["freeze"] = _listed_words(frozen_list, settings["encoding"], settings["errors"])

    freeze = keywords.pop("freeze", None)
    model = model_class(**fixed, **keywords, progress=progress, comm=comm)
    with together(comm) as cluster:
        source, shown = corpus[0] if len(corpus) == 1 else paths, progress and writes
        text = model.reader.read(
            source, model.text_options, model.settings, cluster, progress=shown
        )
    model.build_vocab(text)
    check_keys(_vectors_of(model).index_to_key, output)
    model.train(text, freeze=freeze)
    if not writes:
        return
    if subwords and extension_of(output) == ".bin":
        save_facebook_model(model, output)
    else:
        (model if is_native else _vectors_of(model)).save(output)
    if plot_loss:
        model.plot_loss(plot_loss)
    if as_json:
        querying.print_json(_facts(model, output))
    else:
        click.echo(_summary(model, output))


def _given_keywords(model_class: type, method: str, settings: dict[str, Any]) -> dict[str, Any]:
    """Only what was typed is passed on, so that the defaults are the class's own."""
    given = {k: v for k, v in settings.items() if options.was_typed(k)}
    known = {*signature(model_class).parameters, *model_class().get_params()}
    for name in given:
        if name not in known:
            option = "--" + name.replace("_", "-")
            if name in FastTextSettings.rules() and model_class is Word2Vec:
                raise BadValue(f"{option} is for n-grams; add --subwords, or leave it out")
            raise BadValue(f"{option} does not apply to --method {method}; leave it out")
    return given


def _listed_words(path: str, encoding: str, errors: str) -> list[Any]:
    if words := TextOptions(encoding=encoding, errors=errors).documents(path).encoded.keys():
        return words
    raise BadValue(f"{path} lists no words to freeze; add some, or leave out --freeze")


def _vectors_of(model: Any) -> Any:
    return model.dv if isinstance(model, Doc2Vec) else model.wv


def _summary(model: Any, output: Path) -> str:
    last = model.history[-1]
    held_out = "" if last.held_out_loss is None else f", held out {last.held_out_loss:.4f}"
    return (
        f"{output}: {len(_vectors_of(model)):,} vectors of size {model.wv.vector_size}; "
        f"loss {last.loss:.4f}{held_out} after epoch {last.epoch}"
    )


def _facts(model: Any, output: Path) -> dict[str, Any]:
    shape = {"words": len(model.wv), "vector_size": model.wv.vector_size}
    if isinstance(model, Doc2Vec):
        shape["tags"] = len(model.dv)
    if model.comm is not None:
        shape |= {"ranks": model.comm.size, "bytes_sent_per_epoch": model.bytes_sent_per_epoch}
    return {"output": str(output), **shape, "history": list(map(asdict, model.history))}
