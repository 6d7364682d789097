"""`wordvec plot`."""

from pathlib import Path
from typing import Any

import click

from wordvec.base.extras import require
from wordvec.cli import options, querying
from wordvec.errors import BadValue
from wordvec.evaluate import wordmap
from wordvec.io.guards import check_outputs

DEFAULT_WORDS = 50
MAX_WORDS = 500


@click.command("plot")
@click.argument("vectors")
@click.argument("words", metavar="[WORD]...", nargs=-1)
@click.option("-o", "--output", metavar="FILE", required=True, help="Ends in .png or .svg.")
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
    type=click.IntRange(0, MAX_WORDS),
    default=0,
    help="Add the N nearest words of each WORD, in its colour.",
)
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
    title: str,
    font: str | None,
    as_json: bool,
    **loading: Any,
) -> None:
    """Draw a labelled 2-D map of words.

    The axes are the two principal components of the chosen words. With no words or arrows, the
    file's first 50 words are drawn. --json also prints the coordinates.

    \b
    Examples:
      wordvec plot model.wordvec cat car paris -n 8 -o map.png
      wordvec plot model.wordvec --arrow france paris --arrow italy rome -o capitals.svg
      wordvec plot model.wordvec --analogy man king woman -o analogy.png
    """
    if Path(output).suffix.lower() not in (".png", ".svg"):
        raise BadValue(f"cannot tell the picture format of {output}; end the name in .png or .svg")
    check_outputs([output], [vectors])
    require("matplotlib", "plot")
    _check_count(len(set(words).union(*pairs, *analogies)))
    wv = querying.load(vectors, **loading)

    chosen = [querying.key_for(wv, word) for word in words]
    if not (words or pairs or analogies):
        chosen = wv.index_to_key[:DEFAULT_WORDS]
    groups = {key: group if topn else 0 for group, key in enumerate(dict.fromkeys(chosen))}
    for key, group in list(groups.items()) if topn else []:
        for neighbour, _ in wv.most_similar(positive=[key], topn=topn):
            groups.setdefault(neighbour, group)
        _check_count(len(groups))
    links = [(querying.key_for(wv, a), querying.key_for(wv, b), False) for a, b in pairs]
    for analogy in analogies:
        a, b, c = (querying.key_for(wv, word) for word in analogy)
        links.append((a, b, False))
        links += [(c, x, True) for x, _ in querying.answers(wv, (a, b, c), "3cosadd", 1)]
    for start, end, _ in links:
        groups.setdefault(start, wordmap.NO_GROUP)
        groups.setdefault(end, wordmap.NO_GROUP)
    keys = list(groups)
    _check_count(len(keys))
    if len(keys) < 2:
        raise BadValue("a map needs at least 2 words; give more, or add neighbours with --topn")

    points, shares = wordmap.project(wv[keys])
    wordmap.draw(
        output,
        points,
        shares,
        labels=list(map(querying.shown, keys)),
        groups=list(groups.values()),
        arrows=[wordmap.Arrow(keys.index(a), keys.index(b), dashed) for a, b, dashed in links],
        title=querying.shown(title),
        font=font,
    )
    if as_json:
        places = zip(keys, points.tolist(), strict=True)
        querying.print_json(
            {
                "points": [{"word": key, "x": x, "y": y} for key, (x, y) in places],
                "arrows": [{"from": a, "to": b, "predicted": found} for a, b, found in links],
                "explained_variance": shares.tolist(),
            }
        )


def _check_count(words: int) -> None:
    if words > MAX_WORDS:
        raise BadValue(
            f"a map holds at most {MAX_WORDS} words, and this has {words:,} or more; "
            "give fewer words or a lower --topn"
        )
