"""`python -m bench`."""

import tempfile
from pathlib import Path
from typing import Any

import click

from bench import results, runner, tables
from bench.context import EVALUATION_FILES, PEERS, Context
from wordvec.base.extras import require
from wordvec.cli.reporting import reported
from wordvec.errors import MissingFile

COUNT = click.IntRange(min=1)
FILE = click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path)
FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
PEER_HELP = "\b\nPeers:\n" + "\n".join(f"  {name:10} {what}" for name, what in PEERS.items())


def _by_peer(_context: click.Context, _option: click.Parameter, given: list[str]) -> dict[str, str]:
    pairs = dict(text.partition("=")[::2] for text in given)
    if not all(name in PEERS and value for name, value in pairs.items()):
        raise click.BadParameter(f"give NAME=VALUE, where NAME is one of {', '.join(PEERS)}")
    return pairs


@click.command(epilog=PEER_HELP, context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("patterns", nargs=-1, metavar="[SUITE | SUITE/CASE]...")
@click.option("--corpus", "source", type=FILE, help="Plain text.  [default: text8, downloaded]")
@click.option("--eval-dir", type=FOLDER, help="The question files.  [default: downloaded]")
@click.option("--quick", is_flag=True, help="Small inputs and one run each: a few minutes in all.")
@click.option("--repeats", type=COUNT, help="Runs of wordvec.  [default: 3]")
@click.option("--peer-repeats", type=COUNT, default=1, show_default=True, help="Runs of each peer.")
@click.option("--workers", type=COUNT, default=2, show_default=True, help="Threads.")
@click.option("--peer", "peers", multiple=True, callback=_by_peer, metavar="NAME=PATH",
              help="Where a peer is.")  # fmt: skip
@click.option("--peer-note", "peer_notes", multiple=True, callback=_by_peer, metavar="NAME=TEXT",
              help="Its version and compiler flags, for the report.")  # fmt: skip
@click.option("--without", multiple=True, metavar="NAME", help="Skip a peer, such as gensim.")
@click.option("-o", "--output", type=Path, help="[default: bench-results, or its quick/ folder]")
@click.option("--list", "listing", is_flag=True, help="Only name the cases.")
@click.option("--report", is_flag=True, help="Only redraw the tables and the chart.")
@reported("bench")
def main(
    patterns: tuple[str, ...],
    repeats: int | None,
    peer_repeats: int,
    peers: dict[str, str],
    output: Path | None,
    listing: bool,
    report: bool,
    **settings: Any,
) -> None:
    """Compare wordvec with its peers: on every case, or on those named (wildcards work)."""
    folder = output or Path("bench-results", "quick" if settings["quick"] else "")
    if report:
        results.write_report(folder)
        return
    cases = runner.find_cases(patterns)
    if listing:
        click.echo("\n".join(cases))
        return
    peer_paths = {name: Path(path).expanduser().absolute() for name, path in peers.items()}
    needed = list(peer_paths.values())
    if settings["eval_dir"]:
        needed += [settings["eval_dir"] / name for name in EVALUATION_FILES.values()]
    for path in needed:
        if not path.exists():
            raise MissingFile(f"{path} does not exist; check --peer and --eval-dir")
    require("matplotlib", "bench")
    folder.mkdir(parents=True, exist_ok=True)

    failed = []
    repeats = repeats or (1 if settings["quick"] else 3)
    with tempfile.TemporaryDirectory(prefix="wordvec-bench-") as scratch:
        context = Context(Path(scratch), peer_paths=peer_paths, **settings)
        for name, make in cases.items():
            record = runner.run_case(name, make, context, repeats, peer_repeats)
            record["position"] = list(runner.find_cases([name.split("/")[0]])).index(name)
            results.save(folder, record)
            click.echo(tables.case_table(record) + "\n")
            results.write_report(folder)
            failed += [f"{contender} in {name}" for contender in record["failures"]]
    click.echo(f"The results are in {folder}", err=True)
    if failed:
        raise click.ClickException(f"these failed: {', '.join(failed)}")


if __name__ == "__main__":
    main(prog_name="python -m bench")
