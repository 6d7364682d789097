"""The sections of `wordvec train --help`, the most used first."""

from wordvec.cli.help import Section

SECTIONS = (
    Section(
        "Common options",
        [
            "output", "tokens", "method", "vector_size", "window", "min_count", "epochs",
            "batched", "workers",
        ],
        "wordvec train books/ --tokens words --method skipgram --batched -o vectors.bin",
    ),
    Section(
        "Reading the corpus",
        ["column", "lines", "encoding", "errors", "phrases", "max_final_vocab", "max_vocab_size"],
        "wordvec train reviews.csv --column text --tokens words -o vectors.bin",
    ),
    Section(
        "Watching a run",
        ["progress", "as_json", "plot_loss", "held_out", "n_iter_no_change", "tol"],
        "wordvec train corpus.txt --held-out more.txt --plot-loss loss.png -o model.wordvec",
    ),
    Section(
        "Resuming, repeating and fine-tuning",
        ["checkpoint", "checkpoint_seconds", "seed", "deterministic", "pretrained", "freeze"],
        "wordvec train notes.txt --pretrained vectors.bin --checkpoint run -o tuned.wordvec",
    ),
    Section(
        "Learning",
        [
            "alpha", "min_alpha", "sample", "negative", "ns_exponent", "hs", "softmax",
            "shrink_windows", "cbow_mean", "shared_negatives",
        ],
        "wordvec train corpus.txt --sample 1e-4 --negative 15 -o model.wordvec",
        "Of these, GloVe takes only --alpha.",
    ),
    Section(
        "Subwords (fastText)",
        ["subwords", "min_n", "max_n", "bucket"],
        "wordvec train corpus.txt --subwords --method skipgram --max-n 5 -o model.bin",
        "With --subwords, .bin is fastText's model, which keeps the n-grams.",
    ),
    Section(
        "GloVe",
        ["x_max", "power", "symmetric", "distance_weighting", "grad_clip", "combine", "memory"],
        "wordvec train wiki.txt.gz --method glove --x-max 100 -o glove.txt",
        "For --method glove, whose CORPUS may also be saved Cooccurrences.",
    ),
    Section(
        "Doc2Vec",
        ["tag_column", "dm", "dbow_words", "dm_concat", "dm_tag_count"],
        "wordvec train news.csv --method doc2vec --tag-column id --dm 0 -o news.wordvec",
        "--method doc2vec takes word2vec's options, and by default 10 epochs. A document is a "
        "line, a file of a folder or a row of a table. Its tag is its number, from 0, or its "
        "--tag-column. A vector file as output gets the documents' vectors.",
    ),
    Section(
        "Graphs (node2vec)",
        ["p", "q", "walk_length", "num_walks", "directed"],
        "wordvec train edges.txt --method node2vec --p 0.25 --q 4 -o nodes.wordvec",
        "--method node2vec learns the nodes of a graph, and CORPUS is its edge list. It takes "
        "word2vec's options, and by default size 128, window 10 and 3 epochs. Give --column for "
        "the sources, the targets and any weights, where a table does not make them clear.",
    ),
    Section(
        "Where it runs",
        ["device", "mpi", "folder"],
        "mpiexec -n 4 wordvec train wiki.txt --mpi -o vectors.bin",
    ),
)  # fmt: skip
