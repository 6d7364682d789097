"""`wordvec plot`."""

from typing import Any

import click

from wordvec.base.extras import require
from wordvec.cli import options, querying
from wordvec.cli.wildcards import file_argument
from wordvec.cli.wordlists import short_names
from wordvec.errors import BadValue
from wordvec.io import pictures
from wordvec.io.guards import check_outputs
from wordvec.vectors.analysis.exploring import HEAT_MAP_WORDS, MAP_WORDS, in_each_model
from wordvec.vectors.plots import wordmap
from wordvec.vectors.search import kmeans


@click.command("plot")
@file_argument("vectors")
@click.argument("words", metavar="[WORD]...", nargs=-1)
@click.option("-o", "--output", metavar="FILE", required=True, help="A .png, .svg or .pdf.")
@click.option(
    "--arrow", "pairs", metavar="A B", nargs=2, multiple=True, help="Draw A to B. Repeatable."
)
@click.option(
    "--analogy",
    "analogies",
    metavar="A B C",
    nargs=3,
    multiple=True,
    help="Draw A to B and, dashed, C to the vectors' answer. Repeatable.",
)
@click.option(
    "-n",
    "--topn",
    type=click.IntRange(0, wordmap.MAX_WORDS),
    default=0,
    help="Add the N nearest words of each WORD, in its colour.",
)
@click.option(
    "--also",
    "others",
    metavar="VECTORS",
    multiple=True,
    help="Draw the words in these vectors too, aligned, with arrows from each to the next. "
    "Repeatable.",
)
@click.option("--clusters", type=click.IntRange(1), help="Colour by this many k-means clusters.")
@click.option(
    "--method",
    type=click.Choice(wordmap.METHODS),
    default="pca",
    show_default=True,
    help="How the vectors are brought to two dimensions.",
)
@click.option("--heatmap", is_flag=True, help="Draw the words' cosines instead of a map.")
@click.option("--title", default="", help="A heading.")
@click.option("--font", metavar="NAME", help="An installed font, for letters the default lacks.")
@querying.load_options
@options.as_json
def command(
    vectors: str,
    words: tuple[str, ...],
    output: str,
    pairs: tuple[tuple[str, str], ...],
    analogies: tuple[tuple[str, str, str], ...],
    topn: int,
    others: tuple[str, ...],
    clusters: int | None,
    method: str,
    heatmap: bool,
    title: str,
    font: str | None,
    as_json: bool,
    **loading: Any,
) -> None:
    """Draw a labelled 2-D map of words.

    By default the axes are the two principal components of the chosen words. With no words or
    arrows, the file's first 50 words are drawn, or 20 in a heat map. --json also prints the
    coordinates, or the cosines.

    \b
    Examples:
      wordvec plot model.wordvec cat car paris -n 8 -o map.png
      wordvec plot model.wordvec --arrow france paris --arrow italy rome -o capitals.svg
      wordvec plot model.wordvec --analogy man king woman -o analogy.png
      wordvec plot model.wordvec cat car paris -n 4 --heatmap -o cosines.png
      wordvec plot 1900.wordvec gay happy cheerful --also 2000.wordvec -o drift.pdf
    """
    pictures.check_path(output)
    if heatmap and (pairs or analogies or clusters or method != "pca"):
        raise BadValue("a heat map has no arrows, clusters or method; leave those options out")
    if others and (heatmap or pairs or analogies or clusters):
        raise BadValue("--also has colours and arrows of its own; leave the others' options out")
    check_outputs([output], [vectors, *others])
    plain_style = require("matplotlib.style", "plot").context("default")
    wordmap.check_count(len(set(words).union(*pairs, *analogies)))
    wv = querying.load(vectors, **loading)

    chosen = [querying.key_for(wv, word) for word in words]
    if not (words or pairs or analogies):
        chosen = wv.vocabulary.first(HEAT_MAP_WORDS if heatmap else MAP_WORDS)
    groups = {key: group if topn else 0 for group, key in enumerate(dict.fromkeys(chosen))}
    for key, group in list(groups.items()) if topn else []:
        for neighbour, _ in wv.most_similar(positive=[key], topn=topn):
            groups.setdefault(neighbour, group)
        wordmap.check_count(len(groups))
    links = [(querying.key_for(wv, a), querying.key_for(wv, b), False) for a, b in pairs]
    for analogy in analogies:
        a, b, c = (querying.key_for(wv, word) for word in analogy)
        links.append((a, b, False))
        links += [(c, x, True) for x, _ in querying.answers(wv, (a, b, c), "3cosadd", 1)]
    for start, end, _ in links:
        groups.setdefault(start, wordmap.NO_GROUP)
        groups.setdefault(end, wordmap.NO_GROUP)
    keys = list(groups)
    wordmap.check_count(len(keys))
    if heatmap:
        keys.sort(key=groups.__getitem__)
        with plain_style:
            wv.plot_similarity(keys, title=title, font=font, path=output)
        if as_json:
            cosines = [wv.cosine_similarities(wv[key], wv[keys]).tolist() for key in keys]
            querying.print_json({"words": keys, "cosines": cosines})
        return

    colours, matrix, names = list(groups.values()), wv[keys], []
    arrows = [wordmap.Arrow(keys.index(a), keys.index(b), dashed) for a, b, dashed in links]
    if others:
        names = short_names([vectors, *others])
        models = [wv, *(querying.load(other, **loading) for other in others)]
        named = dict(zip(names, models, strict=True))
        keys, colours, matrix, steps = in_each_model(wv, named, keys)
        arrows = [wordmap.Arrow(*step, False) for step in steps]
        wordmap.check_count(len(keys))
    if len(keys) < 2:
        raise BadValue("a map needs at least 2 words; give more, or add neighbours with --topn")
    if clusters:
        colours = kmeans.clusters(matrix.__getitem__, len(keys), clusters, seed=1).tolist()
    points, _, shares = projection = wordmap.project(matrix, method)
    with plain_style:
        axes = wordmap.draw(
            projection,
            keys=keys,
            groups=colours,
            names=names,
            arrows=arrows,
            title=title,
            font=font,
        )
        pictures.finish(axes, output)
    if as_json:
        owners = [{"model": names[colour]} if names else {} for colour in colours]
        places = zip(keys, points.tolist(), owners, strict=True)
        querying.print_json(
            {
                "points": [{"word": key, "x": x, "y": y} | owner for key, (x, y), owner in places],
                "arrows": [{"from": a, "to": b, "predicted": found} for a, b, found in links],
                "explained_variance": None if shares is None else shares.tolist(),
            }
        )
