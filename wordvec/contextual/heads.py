"""The tasks that BERT and XLNet were pre-trained on."""

from collections.abc import Iterable

import numpy as np

from wordvec.base import checks
from wordvec.base.arrays import Array
from wordvec.contextual import folder
from wordvec.contextual.graph import Floats, Graph, log_softmax
from wordvec.contextual.network import Network
from wordvec.contextual.text import Sentence, checked, listed, padded, words_of
from wordvec.errors import BadValue
from wordvec.vectors.search import neighbours

Guesses = list[tuple[str, float]]
MASK = "[MASK]"


def fill_mask(
    network: Network, text: str, topn: int, which: int | None, max_length: int | None
) -> Guesses:
    if network.settings["architecture"] == "xlnet":
        raise BadValue(f"{network.name} was not trained on masks; use predict_word")
    head = _head(network, folder.WORD_HEAD, "word", "google-bert/bert-base-uncased")
    mask = network.settings["mask"]
    tokenizer = network.tokenizer
    (ids,) = tokenizer.ids([checked("text", text).replace(MASK, mask)])
    places = np.flatnonzero(np.array(ids) == tokenizer.inner.token_to_id(mask))
    if len(places) == 0:
        raise BadValue(f"the text has no {MASK}; put one in place of the word to predict")
    if len(places) > 1 and which is None:
        raise BadValue(f"the text has {len(places)} masks; choose one with which=, counting from 0")
    place = places[checks.integer("which", which or 0, -len(places), len(places) - 1)]
    window = _window_around(network, place, len(ids), max_length)
    feed = tokenizer.frame.batch([ids[window]], network.settings["pad"])
    place += len(tokenizer.frame.before) - window.start
    return _guesses(network, head, network.last_layer(feed)[:, place : place + 1], topn)


def next_sentence(network: Network, first: str, second: str, max_length: int | None) -> float:
    head = _head(network, folder.SENTENCE_HEAD, "next-sentence", "google-bert/bert-base-uncased")
    tokenizer = network.tokenizer.inner
    earlier = tokenizer.encode(checked("first", first), add_special_tokens=False)
    later = tokenizer.encode(checked("second", second), add_special_tokens=False)
    special, most = tokenizer.num_special_tokens_to_add(True), network.settings["positions"]
    if max_length is not None:  # keep the tokens nearest to where the two texts meet
        room = checks.integer("max_length, for two texts,", max_length, special + 2) - special
        earlier.truncate(max(room // 2, room - len(later)), direction="left")
        later.truncate(room - len(earlier))
    elif (length := special + len(earlier) + len(later)) > most:
        raise BadValue(
            f"the two texts have {length:,} tokens, and the model compares {most:,}",
            f"shorten them, or make the Encoder with max_length={most} to read only the end of "
            "the first and the start of the second",
        )
    pair = tokenizer.post_process(earlier, later)
    feed = padded([(pair.ids, pair.type_ids)], network.settings["pad"])
    (logits,) = head.run({"hidden": network.last_layer(feed)})
    return float(np.exp(log_softmax(logits[0]))[0])  # class 0 is "follows"


def predict_word(
    network: Network,
    sentence: Sentence,
    position: int,
    order: Iterable[int] | None,
    topn: int,
    max_length: int | None,
) -> Guesses:
    if network.settings["architecture"] != "xlnet":
        raise BadValue(
            f"predict_word needs an XLNet model, and {network.name} is not; use fill_mask"
        )
    head = _head(network, folder.WORD_HEAD, "word", "xlnet/xlnet-base-cased")
    words = words_of("the sentence", sentence)
    if not words:
        raise BadValue("the sentence is empty; give its words, the one to predict among them")
    position = checks.integer("position", position, -len(words), len(words) - 1) % len(words)
    ranks = _ranks(order, len(words))
    # One token stands for the word, so that its number of subwords gives nothing away. The
    # query stream never sees which token that is.
    pad, frame = network.settings["pad"], network.tokenizer.frame
    ids, owners = network.tokenizer.subwords(words)
    target, after = np.searchsorted(owners, [position, position + 1])
    ids[target:after] = [pad]
    owners = np.concatenate([owners[:target], [position], owners[after:]])
    window = _window_around(network, target, len(ids), max_length)
    ids, owners, target = ids[window], owners[window], target - window.start
    feed = frame.batch([ids], pad)
    # A word's subwords come left to right. The frame comes before all: with nothing to attend
    # to, the first word's attention would spread evenly over the tokens it must not see.
    turns = ranks[owners] * len(ids) + np.arange(len(ids))
    turns = np.pad(turns, (len(frame.before), len(frame.after)), constant_values=-1)
    feed["perm_mask"] = (turns[None, :] >= np.maximum(turns, 0)[:, None])[None].astype(np.float32)
    feed["target_mapping"] = np.zeros((1, 1, len(turns)), np.float32)
    feed["target_mapping"][0, 0, len(frame.before) + target] = 1
    (query,) = network.graph().run(feed, ["query"])
    return _guesses(network, head, query, topn)


def _ranks(order: Iterable[int] | None, count: int) -> Array:
    """Each word's turn in the factorisation order."""
    if order is None:
        return np.arange(count)
    positions = [checks.integer("each entry of order", each, 0) for each in listed("order", order)]
    if sorted(positions) != list(range(count)):
        raise BadValue(
            f"order must hold each position from 0 to {count - 1} once, one for each word"
        )
    return np.argsort(positions)


def _head(network: Network, file: str, task: str, example: str) -> Graph:
    if file in network.folder.files:
        return network.graph(file)
    if len(network.settings["layers"]) == 1:
        raise network.lacks(f"{task} head")
    raise BadValue(f"{network.name} has no trained {task} head; use a model such as {example}")


def _window_around(network: Network, place: int, length: int, max_length: int | None) -> slice:
    """As many of `length` tokens as the model sees at once, with `place` nearest their middle."""
    width = (max_length or network.settings["positions"]) - len(network.tokenizer.frame)
    start = max(0, min(place - width // 2, length - width))
    return slice(start, start + width)


def _guesses(network: Network, head: Graph, hidden: Floats, topn: int) -> Guesses:
    (logits,) = head.run({"hidden": hidden})
    chances = np.exp(log_softmax(logits[0, 0]))
    decode = network.tokenizer.inner.decode
    return [
        (decode([int(token)], skip_special_tokens=False).strip(), float(chances[token]))
        for token in neighbours.best(chances, checks.integer("topn", topn))
    ]
