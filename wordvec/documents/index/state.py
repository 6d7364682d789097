"""A Snapshot as the info and arrays of a file or a pickle.

ids.key_*        the ids, as formats/native.py packs keys
texts, offsets   the documents, as texts.py packs them
field.N.*        field N of the metadata
N.*, N.block.*   representation N itself, and the documents as it holds them
N.firsts         where each document's passages start, if any has several
"""

import numpy as np

from wordvec.base import checks
from wordvec.base.arrays import Array
from wordvec.base.keys import PackedStrings
from wordvec.documents.index.choices import (
    INDEXER_KEYWORDS,
    KINDS,
    PREFIXES,
    set_indexer,
    set_passages,
    set_prefixes,
)
from wordvec.documents.index.metadata import Field
from wordvec.documents.index.postings import FILE, check_array
from wordvec.documents.index.segments import Segment, Snapshot, versions_of
from wordvec.io.container import Info, inside, nested
from wordvec.io.storable import Entries, State
from wordvec.vectors.formats.native import PackedKeys, key_arrays
from wordvec.vectors.vocabulary import Vocabulary


def stored(snapshot: Snapshot) -> State:
    """The snapshot must be compacted."""
    described, arrays = [], Entries()
    for number, representation in enumerate(snapshot.representations):
        info, own = representation.state()
        described.append({**info, "kind": representation.KIND})
        described[-1]["passages"] = representation.passage_words
        described[-1] |= {
            n: v for n in PREFIXES if (v := getattr(representation, n, None)) is not None
        }
        if (indexer := getattr(representation, "indexer", None)) is not None:
            described[-1]["indexer"] = {n: v for n, v in indexer.items() if n in INDEXER_KEYWORDS}
        arrays |= nested(f"{number}.", own)
        for segment in snapshot.segments:
            block = representation.block_arrays(segment.blocks[number])
            arrays |= nested(f"{number}.block.", block)
            if (firsts := segment.firsts[number]) is not None:
                arrays[f"{number}.firsts"] = firsts
    for segment in snapshot.segments:
        arrays |= nested("ids.", key_arrays(segment.ids.packed(), None))
        arrays |= {"texts": segment.texts.data, "offsets": segment.texts.offsets}
        for name, field in segment.fields.items():
            arrays |= nested(f"field.{snapshot.fields.index(name)}.", field.arrays())
    info = {"documents": len(snapshot), "next_id": snapshot.next_id, "representations": described}
    forms = {"has_text": snapshot.has_text, "has_tokens": snapshot.has_tokens}
    return info | forms | {"fields": [*snapshot.fields]}, arrays


def restored(info: Info, arrays: Entries, workers: int | None) -> Snapshot:
    """The inverse of `stored`. It reads no large array."""
    representations = tuple(
        KINDS[checks.choice("a representation's kind", own["kind"], KINDS)].restore(
            own, inside(f"{number}.", arrays), workers
        )
        for number, own in enumerate(info["representations"])
    )
    for representation, own in zip(representations, info["representations"], strict=True):
        set_indexer([representation], own.get("indexer"), workers)
        set_passages([representation], own.get("passages") or False)
        set_prefixes([representation], own)
    names = tuple(map(str, info.get("fields", ())))
    if not (size := int(info["documents"])):
        return Snapshot(representations, (), int(info["next_id"]), fields=names)
    ids = Vocabulary(PackedKeys.from_arrays(inside("ids.", arrays), FILE))
    if len(ids) != size or not representations:
        raise ValueError("its ids and documents disagree")
    offsets = check_array(arrays["offsets"], np.int64, size + 1)
    texts = PackedStrings(check_array(arrays["texts"], np.uint8, offsets[-1]), offsets)
    fields = {
        name: Field.from_arrays(own, size)
        for number, name in enumerate(names)
        if (own := inside(f"field.{number}.", arrays))
    }
    all_firsts = tuple(arrays.get(f"{number}.firsts") for number in range(len(representations)))
    blocks = tuple(
        representation.block_from(inside(f"{number}.block.", arrays), _rows(firsts, size))
        for number, (representation, firsts) in enumerate(
            zip(representations, all_firsts, strict=True)
        )
    )
    segment = Segment(ids, texts, fields, blocks, all_firsts, np.ones(size, bool), size)
    is_text = isinstance(segment.text(0), str)  # which stands for all in the first version
    forms = bool(info.get("has_text", is_text)), bool(info.get("has_tokens", not is_text))
    versions = versions_of(representations)
    return Snapshot(representations, (segment,), int(info["next_id"]), *forms, versions, names)


def _rows(firsts: Array | None, documents: int) -> int:
    if firsts is None:
        return documents
    if check_array(firsts, np.int64, documents + 1)[0] or (np.diff(firsts) < 1).any():
        raise ValueError("its passages disagree")
    return int(firsts[-1])
