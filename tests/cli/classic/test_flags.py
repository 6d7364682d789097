import pytest

from wordvec import WordvecError, WordvecWarning
from wordvec.cli.classic.flags import Flags


def parse(line):
    kinds = {"-size": int, "-alpha": float, "-train": str}
    return Flags(line.split(), kinds, "usage")


def test_the_first_occurrence_wins():
    given = parse("-size -5 -train -h -alpha .5e-1 -size junk")
    assert given == {"-size": -5, "-train": "-h", "-alpha": 0.05}


@pytest.mark.parametrize(
    ("line", "warning"),
    [("-size 1e3", "read as 1,"), ("-sise 9 -size 1", "'-sise 9'"), ("-v -size 1", "'-v'")],
)
def test_what_the_originals_pass_over_warns(line, warning):
    with pytest.warns(WordvecWarning, match=warning):
        assert parse(line) == {"-size": 1}


@pytest.mark.parametrize("line", ["-size big", "-alpha nan", "-alpha 1e999", "-size -train a"])
def test_a_value_that_is_no_number(line):
    with pytest.raises(WordvecError, match="needs a number"):
        parse(line)


@pytest.mark.parametrize(
    ("line", "status", "printed"),
    [("-size 1 --help", 0, "usage\n"), ("-size", 1, "Argument missing for -size\n")],
)
def test_help_and_a_missing_value(capsys, line, status, printed):
    with pytest.raises(SystemExit) as caught:
        parse(line)
    assert (caught.value.code, capsys.readouterr().out) == (status, printed)
