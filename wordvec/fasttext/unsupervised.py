"""Training skip-gram or CBOW on subwords, by fastText's settings and with its dictionary."""

from dataclasses import replace

import numpy as np

from wordvec.base import checks
from wordvec.errors import BadValue
from wordvec.fasttext import reading
from wordvec.fasttext.args import Args
from wordvec.fasttext.progress import Progress, report_dictionary
from wordvec.models.classifier.examples import has_prefix
from wordvec.models.fasttext.facebook import file_of
from wordvec.models.fasttext.kernel import SubwordDevice
from wordvec.models.fasttext.model import FastText
from wordvec.models.fasttext.settings import FastTextSettings
from wordvec.text.corpus.corpus import Corpus
from wordvec.text.corpus.encoded import EncodedText
from wordvec.training.driver import Driver, Outcome
from wordvec.training.options import RunOptions
from wordvec.training.settings import values_for
from wordvec.training.sgd.task import MatchedText, SgdTask
from wordvec.training.vocabulary import counts_of, rows_in
from wordvec.vectors.subwords.binary import ModelFile
from wordvec.vectors.subwords.hashing import END_WORD

NS_EXPONENT = 0.5


def train(args: Args, method: str) -> ModelFile:
    """As in fastText, each line ends with the word </s>, and labels are listed but not trained."""
    model = _untrained(args, checks.choice("model", method, ("skipgram", "cbow")))
    pretrained = reading.pretrained(args.pretrainedVectors, args.dim)
    text = reading.encoded(args.input, args.workers, line_end=b" %b\n" % END_WORD)
    is_label = has_prefix(text.words, args.prefix)
    words = replace(text, counts=np.where(is_label, 0, text.counts), empty_lines=False)
    if words.counts.max(initial=0) < model.min_count:
        raise BadValue(
            f"no word of {args.input} occurs {model.min_count:,} times", "lower minCount"
        )
    model.build_vocab(Corpus.of(words))
    if pretrained is not None:  # each of its words is kept, and has its own row overwritten
        keys = list(map(str, pretrained.index_to_key))
        model.build_vocab([keys], update=True, min_count=1)
        model.wv.vectors_vocab[list(map(model.wv.get_index, keys))] = pretrained.vectors
    labels = np.flatnonzero(is_label & (text.counts >= args.minCountLabel))
    report_dictionary(args, text.total_words, len(model.wv), len(labels))
    _run(model, args, words)
    file = file_of(model)
    only_stored = ("minCount", "neg", "wordNgrams", "lrUpdateRate", "t")
    return replace(
        file,
        header=file.header._replace(**{name: getattr(args, name) for name in only_stored}),
        labels=text.words.take(labels).unpack(),
        label_counts=text.counts[labels],
        tokens=text.total_words,
    )


def _untrained(args: Args, method: str) -> FastText:
    if args.loss == "ova":
        raise BadValue("the loss one-vs-all is for classifiers", "use ns, hs or softmax")
    own = {
        "sg": int(method == "skipgram"),
        "hs": int(args.loss == "hs"),
        "negative": args.neg if args.loss == "ns" else 0,
        "softmax": args.loss == "softmax",
        "min_count": max(args.minCount, 1),
        "sample": args.t if args.t < 1 else 0,  # from 1 up, FastText takes it for a count
    }
    settings = values_for(FastTextSettings, args.renamed() | own)
    return FastText(**settings, ns_exponent=NS_EXPONENT, min_alpha=0)


def _run(model: FastText, args: Args, text: EncodedText) -> None:
    weights, settings, outcome = model.weights, model.settings, Outcome()
    tables = weights.tables(counts_of(model.wv), None, settings)
    task = SgdTask(weights, settings, tables, MatchedText(text, rows_in(model.wv, text)))
    job = task.job(SubwordDevice(task, weights.ngrams))
    progress = Progress(args, job, text.total_words)
    with progress.reporting(outcome), weights.training:
        Driver(job, outcome, RunOptions(), publish=weights.changed, on_step=progress.step).run()
