"""wordvec download"""

import click

from wordvec.cli import options, querying


@click.command("download")
@click.argument("name", required=False)
@options.as_json
@options.progress
def command(name: str | None, as_json: bool, progress: bool) -> None:
    """Fetch pretrained vectors by name, and print the path of their native file.

    Without NAME, list what there is. Nothing is fetched or converted twice.

    \b
    Examples:
      wordvec download
      wordvec similar "$(wordvec download glove-wiki-gigaword-100)" king
    """
    from wordvec import downloader

    if name is not None:
        facts = downloader.info(name) | {"path": str(downloader.ready_file(name, progress))}
        if as_json:
            querying.print_json(facts)
            return
        click.echo(f"Licence of {name}: {facts['license']}", err=True)
        click.echo(facts["path"])
    elif as_json:
        querying.print_json(downloader.info())
    else:
        listed = downloader.info()
        for known, facts in (listed["models"] | listed["corpora"]).items():
            size = f"{facts['file_size'] / 1e6:,.0f} MB" if "file_size" in facts else ""
            click.echo(f"{known:33}{size:>9}  {facts['description']} ({facts['license']})")
