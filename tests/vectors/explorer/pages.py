"""Vectors to map, and what a page holds, read without a browser."""

import base64
import gzip
import json
import re

import numpy as np

from wordvec import KeyedVectors

ODD_KEYS = [
    "<b>bold</b>", "</script><script>window.ran = 1</script>", "<!--", "<img src=x onerror=ran=1>",
    "/* data */", "/* map.js */", "{{x}}", "${x}", "$&", "\\1", "&amp;", "\"'`", "$x^2$", "שלום",
    "\u202eevil", "👩‍👩‍👧", "\udcff", "a\nb", "\0", " ", "new york", 7, "7", 2**70, "__proto__",
    "constructor", "x" * 500,
]  # fmt: skip


def topics(length, size=50, keys=()):
    """Vectors in ten topics, each a curved sheet with some noise. Row n is of topic n % 10."""
    random = np.random.default_rng(0)
    topic = np.arange(length) % 10
    places, bends = random.uniform(-1, 1, (length, 3)), random.normal(size=(10, 3, size))
    vectors = np.sin(sum(places[:, [axis]] * bends[topic, axis] for axis in range(3)))
    vectors += random.normal(size=(10, size))[topic] + random.normal(0, 0.2, (length, size))
    keys = [*keys, *(f"w{n}" for n in range(len(keys), length))]
    return KeyedVectors.from_arrays(keys, vectors.astype(np.float32))


def unpacked(html):
    packed = re.search(r'id="data"[^>]*>([^<]*)<', html)[1]
    head, _, rest = gzip.decompress(base64.b64decode(packed)).partition(b"\n")
    facts = json.loads(head)
    for name, length in facts["lengths"].items():
        array, rest = np.frombuffer(rest, "<i2", length), rest[2 * length :]
        facts[name] = array.reshape(len(facts["keys"]), -1)
    labelled = zip(facts["keys"], facts["labelOf"][:, 0], strict=True)
    facts["label_of"] = {key: facts["labels"][n] for key, n in labelled if n >= 0}
    return facts
