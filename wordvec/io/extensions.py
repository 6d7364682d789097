"""What a file extension promises, so that no file is saved under another format's name."""

from collections.abc import Sequence

from wordvec.errors import BadValue
from wordvec.io.paths import StrPath
from wordvec.io.streams import extension_of

PICKLE_EXTENSIONS = (".pkl", ".pickle", ".joblib")
_FORMATS = {
    "a native file": ".wordvec",
    "a pickle": " ".join(PICKLE_EXTENSIONS),
    "a file of vectors": ".vec .ftz .floret .magnitude",
    "a table": ".csv .tsv .tab .parquet .pq .feather .arrow .orc .avro",
    "a spreadsheet": ".xlsx .xlsm .xlsb .xls .ods",
    "text": ".txt .text .md .json .jsonl .ndjson .xml .html .htm .yaml .yml .toml",
    "an array": ".npy .npz .mat .mtx .mm .h5 .hdf5 .hdf .nc .zarr .rds",
    "another program's model": ".pt .pth .onnx .pb .keras .tflite .gguf .faiss .ann .usearch",
    "a database": ".db .sqlite .sqlite3 .sql",
    "an archive": ".tar .tgz .7z .rar .lz4 .lzma .br .gzip .zstd .gz .bz2 .xz .zst .zip",
    "a picture or a document": ".png .jpg .jpeg .svg .pdf .docx",
}


def check_native_extension(path: StrPath, cure: str = "") -> None:
    """Refuse a name that promises another format. `cure` says how to get that format."""
    check_extension(path, "a native file", [".wordvec", *PICKLE_EXTENSIONS], cure)


def check_extension(path: StrPath, written: str, own: Sequence[str], cure: str = "") -> None:
    """The same for a file that would be `written`, and whose `own` extensions are these."""
    extension = extension_of(path)
    for promised, extensions in _FORMATS.items():
        if extension in extensions.split() and extension not in own:
            raise BadValue(
                f"the extension {extension} promises {promised}, but {path} would be {written}",
                f"name it {own[0]}" + (cure and f", or {cure}"),
            )
