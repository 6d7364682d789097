"""Help: every command and every option of `train` is in a section, and the examples parse."""

import re
import shlex
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from wordvec.cli import main as cli
from wordvec.cli import train
from wordvec.cli.train_help import SECTIONS

EXAMPLES = re.compile(r"^  \$ .*|^  Examples?:\n(?:    .*\n)+", re.MULTILINE)
CALL = re.compile(r"(?:(?<=\s)|^)wordvec (.*?)(?= [|<>&#]|  #|$)", re.MULTILINE)


def help_of(*path):
    result = CliRunner().invoke(cli.main, [*path, "--help"], catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


def paths():
    yield ""
    for name in cli.COMMANDS:
        yield name
        command = import_module(f"wordvec.cli.{name}").command
        yield from (f"{name} {sub}" for sub in getattr(command, "commands", ()))


def calls(text):
    """The arguments of each `wordvec` in a help's examples."""
    found = "\n".join(EXAMPLES.findall(text)).replace("\\\n", " ")
    inner = re.findall(r"\$\(wordvec ([^)]*)\)", found)
    return list(map(shlex.split, CALL.findall(found) + inner))


def parse(arguments):
    """Raises as click would for an unknown, missing or ill-typed argument. Nothing is run."""
    command = cli.main
    while isinstance(command, click.Group):
        name, *arguments = arguments
        command = command.get_command(click.Context(command), name)
        assert command is not None, name
    return command.make_context(name, arguments)


def test_every_command_is_in_one_group():
    modules = Path(cli.__file__).parent.glob("*.py")
    found = [m.stem for m in modules if hasattr(import_module(f"wordvec.cli.{m.stem}"), "command")]
    assert sorted(found) == sorted(cli.COMMANDS), "add it to GROUPS, in wordvec/cli/main.py"


def test_every_option_of_train_is_in_one_section():
    options = [p for p in train.command.params if isinstance(p, click.Option)]
    placed = [name for section in SECTIONS for name in section.names]
    assert sorted(p.name for p in options) == sorted(placed), "see wordvec/cli/train_help.py"
    assert all(option.help for option in options)


def test_commands_are_listed_under_their_groups_with_an_example():
    text = help_of()
    assert re.findall(r"^  ([a-z-]+)  ", text, re.MULTILINE)[-len(cli.COMMANDS) :] == cli.COMMANDS
    assert cli.COMMANDS[:2] == ["demo", "train"]
    for group in cli.GROUPS:
        listed, _, example = text.partition(f"\n{group.title}:\n")[2].partition("\n\n")
        assert [line.split()[0] for line in listed.splitlines()] == list(group.names)
        assert calls(example)[0][0] in group.names


def test_options_are_listed_under_their_sections_with_an_example_that_uses_them():
    text = help_of("train")
    assert re.findall(r"^(\S.*):$", text, re.MULTILINE)[0] == "Common options"
    flags = {p.name: p.opts[-1] for p in train.command.params}
    for section in SECTIONS:
        listed, _, example = text.partition(f"\n{section.title}:\n")[2].partition("\n  $ ")
        own = [flags[name] for name in section.names]
        rows = listed.rpartition("\n\n")[2]
        assert re.findall(r"^  (?:-o, )?(--[\w-]+)", rows, re.MULTILINE) == own
        assert set(own) & set(example.splitlines()[0].split())


@pytest.mark.parametrize("path", list(paths()))
def test_each_help_has_examples_that_parse(path):
    examples = calls(help_of(*path.split()))
    assert any(" ".join(arguments).startswith(path) for arguments in examples)
    for arguments in examples:
        parse(arguments)


def test_the_settings_in_trains_examples_go_together():
    for arguments in calls(help_of("train")):
        with parse(arguments) as context:
            method, given = context.params["method"], context.params
            model, fixed = train.METHODS[method]
            model = train.FastText if given["subwords"] else model
            own = ("corpus", "output", "method", "subwords", "plot_loss", "mpi")
            own += ("held_out", "pretrained", "checkpoint")  # which name files
            keywords = train._given_keywords(
                model, method, {k: given[k] for k in given.keys() - own}
            )
            assert model(**fixed, **keywords).settings.checked()


def test_the_list_of_commands_imports_none_of_them():
    code = "import sys, wordvec.cli.main as m; m.main(['-h'], standalone_mode=False)"
    code += "; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()[-1]
    assert not {"numpy", *(f"wordvec.cli.{name}" for name in cli.COMMANDS)} & set(loaded.split())
