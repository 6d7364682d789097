"""The cache folder, and downloads into it that are checked against their SHA-256."""

import os
from pathlib import Path

from wordvec.errors import BadValue, FileProblem, file_errors
from wordvec.io.atomic import scratch_folder
from wordvec.io.paths import given_path

TIMEOUT_SECONDS = 30


def cache_folder() -> Path:
    """Where downloads and exported models are kept: WORDVEC_DATA, or the user's cache."""
    import platformdirs

    return Path(
        given_path(os.environ.get("WORDVEC_DATA") or platformdirs.user_cache_dir("wordvec"))
    )


def download(
    url: str, sha256: str, cure: str, *, progress: bool = False, name: str | None = None
) -> Path:
    """Return the cached copy of `url`, fetching it first if need be.

    `name` is its path within the cache, by default the URL's last part. `cure` tells the user
    what to do in place of a download that fails.
    """
    import pooch

    file = cache_folder() / (name or url.rpartition("/")[2])
    cure = f"{cure}, or save it as {file}"
    with file_errors("read", file):
        if file.exists() and pooch.file_hash(str(file)) == sha256:
            return file
    with file_errors("write", file.parent):
        file.parent.mkdir(parents=True, exist_ok=True)
        # pooch.retrieve would leave a file that only its owner can read.
        with scratch_folder(file.parent) as folder:
            scratch, get = (
                folder / file.name,
                pooch.HTTPDownloader(progress, timeout=TIMEOUT_SECONDS),
            )
            try:
                get(url, str(scratch), None)
            except OSError as error:  # as all of requests' errors are
                reason = error.strerror or "no connection"
                if (response := getattr(error, "response", None)) is not None:
                    reason = f"HTTP status {response.status_code}"
                raise FileProblem(f"cannot download {url} ({reason})", cure) from error
            if pooch.file_hash(str(scratch)) != sha256:
                raise BadValue(f"{url} sent a file with the wrong checksum", cure)
            return scratch.replace(file)
