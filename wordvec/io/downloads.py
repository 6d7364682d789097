"""The cache folder, and downloads into it that are checked against their checksums."""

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


def has_checksum(file: Path, checksum: str | None) -> bool:
    """`checksum` is a SHA-256, or "md5:" and an MD5. Where none is published, any file passes."""
    import pooch

    algorithm, _, digest = (checksum or "").rpartition(":")
    with file_errors("read", file):
        return not digest or pooch.file_hash(str(file), algorithm or "sha256") == digest


def download(
    url: str, checksum: str | None, cure: str, *, progress: bool = False, name: str | None = None
) -> Path:
    """Return the cached copy of `url`, fetching it first if need be.

    `name` is its path within the cache, by default the URL's last part. `cure` tells the user
    what to do in place of a download that fails.
    """
    import pooch

    file = cache_folder() / (name or url.rpartition("/")[2])
    cure = f"{cure}, or save it as {file}"
    with file_errors("read", file):
        if file.exists() and has_checksum(file, checksum):
            return file
    with file_errors("write", file.parent):
        file.parent.mkdir(parents=True, exist_ok=True)
        # pooch.retrieve would leave a file that only its owner can read.
        with scratch_folder(file.parent) as folder:
            scratch = folder / file.name
            try:
                pooch.HTTPDownloader(progress, timeout=TIMEOUT_SECONDS)(url, str(scratch), None)
            except OSError as error:  # as all of requests' errors are
                reason = error.strerror or "no connection"
                if (response := getattr(error, "response", None)) is not None:
                    reason = f"HTTP status {response.status_code}"
                raise FileProblem(f"cannot download {url} ({reason})", cure) from error
            if not has_checksum(scratch, checksum):
                raise BadValue(f"{url} sent a file with the wrong checksum", cure)
            return scratch.replace(file)
