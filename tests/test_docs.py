"""The examples in the README and the docs do what they say."""

import re
import runpy
import shlex
import tomllib
from pathlib import Path

import pytest

from oops_search import new_plugin, train
from support import oops, oops_json

ROOT = Path(__file__).parents[1]
TUTORIAL = ROOT / "docs" / "tutorial.md"
"""Its commands need its plugin, so `test_project` runs them."""
PAGES = [ROOT / "README.md", *sorted({*ROOT.glob("docs/*.md")} - {TUTORIAL})]


def blocks(kind, pages=PAGES):
    pattern = re.compile(rf"^```{kind}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    return [block for page in pages for block in pattern.findall(page.read_text(encoding="utf-8"))]


def first_line(block):
    return block.splitlines()[0][:40]


@pytest.mark.parametrize("block", [b for b in blocks("python") if "assert" in b], ids=first_line)
def test_python(block):
    exec(block, {})


@pytest.mark.parametrize("block", blocks("console"), ids=first_line)
def test_console(block):
    command, _, shown = block.partition("\n")
    assert oops(*shlex.split(command)[2:]).stdout == shown


@pytest.mark.parametrize("block", blocks("toml"), ids=first_line)
def test_sequences(block):
    assert train(tomllib.loads(block)).status == "solved"


def test_the_plugin(tmp_path):
    source, *_ = blocks("python", [ROOT / "docs" / "plugins.md"])
    assert len(source.splitlines()) < 50
    (tmp_path / "lamps.py").write_text(source)
    code, result = oops_json("train", "lamps", "--plugin", "lamps.py", cwd=tmp_path)
    assert (code, result["stages"][0]["general"]) == (0, True)


def test_the_tutorial_makes_the_example(tmp_path):
    new_plugin("robot", tmp_path)
    (tmp_path / "oops_robot/__init__.py").write_text("\n\n".join(blocks("python", [TUTORIAL])))
    (tmp_path / "oops_robot/robot.toml").write_text(*blocks("toml", [TUTORIAL]))
    for path in filter(Path.is_file, tmp_path.rglob("*")):
        assert (
            path.read_text() == (ROOT / "plugins/example" / path.relative_to(tmp_path)).read_text()
        )


def test_the_reference_is_up_to_date():
    writer = runpy.run_path(str(ROOT / "docs" / "reference.py"))
    assert writer["PAGE"].read_text(encoding="utf-8") == writer["page"](), "run `make reference`"
