"""The measures as their papers state them, in plain loops; and text to try them on."""

from itertools import combinations

import numpy as np


def cos(u, v):
    u, v = np.asarray(u, float), np.asarray(v, float)
    return u @ v / np.sqrt((u @ u) * (v @ v))


def weat(wv, x, y, a, b):
    """The effect size and the exact p-value."""
    s = {
        w: np.mean([cos(wv[w], wv[v]) for v in a]) - np.mean([cos(wv[w], wv[v]) for v in b])
        for w in x + y
    }
    size = np.mean([s[w] for w in x]) - np.mean([s[w] for w in y])

    def difference(first):
        return sum(s[w] if w in first else -s[w] for w in s)

    splits = [difference(first) >= difference(x) for first in combinations(s, len(x))]
    return size / np.std(list(s.values()), ddof=1), np.mean(splits)


def mean_context(wv, lines, target, window):
    around = []
    for line in lines:
        for at in range(len(line)):
            if line[at : at + len(target)] == target:
                after = at + len(target)
                around += line[max(at - window, 0) : at] + line[after : after + window]
    return np.mean([wv[word].astype(float) for word in around if word in wv], axis=0)


def topical_text(seed, documents=600, length=30, topics=10, words=12):
    """Each document draws on one topic, whose words are "t3w0" and so on, the first commonest."""
    random, chances = np.random.default_rng(seed), 1 / np.arange(2, words + 2)
    drawn = random.choice(words, (documents, length), p=chances / chances.sum())
    own = random.integers(topics, size=(documents, 1))
    strays = random.random(drawn.shape) < 0.2
    topic = np.where(strays, (own + random.integers(-1, 2, drawn.shape)) % topics, own)
    return [
        [f"t{t}w{w}" for t, w in zip(*row, strict=True)]
        for row in zip(topic.tolist(), drawn.tolist(), strict=True)
    ]
