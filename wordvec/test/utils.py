"""Sample text and paths, for the examples in gensim's manual."""

import tempfile
from importlib import metadata
from pathlib import Path

from wordvec.errors import MissingFile

__all__ = ["common_texts", "datapath", "get_tmpfile"]

# The index terms of the nine titles in Deerwester et al. (1990), Indexing by latent semantic
# analysis.
common_texts = [
    title.split()
    for title in (
        "human interface computer",
        "survey user computer system response time",
        "eps user interface system",
        "system human system eps",
        "user response time",
        "trees",
        "graph trees",
        "graph minors trees",
        "graph minors survey",
    )
]


def datapath(fname: str) -> str:
    """The path of one of gensim's sample files, which wordvec does not ship.

    Parameters
    ----------
    fname : str
        Its name. It is sought in the current folder, then in an installed gensim. An absolute
        path is returned as it is.
    """
    if Path(fname).is_absolute():
        return str(fname)
    installed = metadata.distributions(name="gensim")
    folders = [Path(str(one.locate_file("gensim/test/test_data"))) for one in installed]
    for folder in (Path.cwd(), *folders):
        if (folder / fname).exists():
            return str(folder / fname)
    raise MissingFile(
        f"cannot find gensim's sample file {fname}",
        "copy it to the current folder, or install gensim",
    )


def get_tmpfile(suffix: str) -> str:
    """A path in a new temporary folder.

    Parameters
    ----------
    suffix : str
        The file's name.
    """
    return str(Path(tempfile.mkdtemp(), suffix))
