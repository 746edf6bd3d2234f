"""Reports, as a real browser shows them."""

import html
import json
import math
import os
import re
import shutil
import subprocess
from itertools import groupby
from pathlib import Path
from types import ModuleType

import pytest

from oops_search import (
    Box,
    Curve,
    Film,
    InputError,
    Painter,
    Plot,
    Points,
    Tree,
    hookimpl,
    report,
    show,
)
from oops_search.learning.experience import Experience
from oops_search.learning.records import Lesson, Record
from oops_search.machine.rules import Signature
from oops_search.machine.values import INT
from oops_search.machine.words import SOLUTION, Definition
from oops_search.reporting import weights
from oops_search.reporting.costs import Costs
from oops_search.reporting.gallery import MAX_PICTURES
from oops_search.search.settings import Cost
from support import REGISTRY, TYPED, assert_refused, oops

MARKUP = "</script><!--<img src=x onerror=\"document.title='run'\">{{ 7 * 7 }} & ' \u2028"
DRIVER = """<!doctype html>
<iframe src="page.html" width="1200" height="900"></iframe><output></output>
<script>
onload = () => {
  const page = frames[0].document, one = (q) => page.querySelector(q);
  const all = (q) => [...page.querySelectorAll(q)], texts = (q) => all(q).map((e) => e.textContent);
  const send = (e, type) => e.dispatchEvent(new frames[0].Event(type, { bubbles: true }));
  const type = (e, value) => { e.value = value; send(e, "input"); send(e, "change"); };
  const open = (n) => { frames[0].location.hash = n; send(frames[0], "hashchange"); };
  let seen;
  try { seen = (() => { %s })(); } catch (error) { seen = { error: error.stack }; }
  document.querySelector("output").textContent = JSON.stringify(seen);
};
</script>"""


@pytest.fixture
def browse(tmp_path):
    """Opens a page in Chromium, with no network, and gives what some script then returns."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")

    def browse(page, script):
        (tmp_path / "page.html").write_text(page, encoding="utf-8")
        (tmp_path / "driver.html").write_text(DRIVER % script, encoding="utf-8")
        switches = "headless disable-gpu no-first-run disable-background-networking disable-quic"
        switches += " disable-component-update disable-sync allow-file-access-from-files dump-dom"
        switches += " enable-logging=stderr" + " no-sandbox" * (os.geteuid() == 0)
        command = [chromium, *(f"--{switch}" for switch in switches.split())]
        command += ["--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={tmp_path}/profile"]
        command += [(tmp_path / "driver.html").as_uri()]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120)
        # Script errors, malformed SVG and attempts to load anything all go to the console.
        assert not re.findall(".*:CONSOLE.*", done.stderr)
        seen = json.loads(html.unescape(re.search("<output>(.*?)</output>", done.stdout, re.S)[1]))
        assert "error" not in seen, seen["error"]
        return seen

    return browse


@pytest.fixture
def recursion(tmp_path):
    return Path(shutil.copy(Path(__file__).with_name("format-1.db"), tmp_path / "recursion.db"))


def solution(name, program="x end", domain="direct", cost=(1, 1, 1.0), **stated):
    """A record, as `solve` would store it, or a stated one."""
    definition = Definition.of(SOLUTION, program, TYPED.key, Signature((INT,), (INT,)))
    examples, code = ("", json.dumps(stated)) if stated else ("0,1,2,", "")
    lesson = Lesson(domain, TYPED.key, "" if stated else program, "int -> int", "# calls")
    record = Record(name, examples, 0, 3, True, definition.name, code, 9.0, 1, lesson, Cost(*cost))
    return record, definition


def store(path, solutions):
    with Experience(path, REGISTRY) as experience, experience.storage.transaction():
        for record, definition in solutions:
            experience.storage.put_definitions([definition])
            experience.storage.put_record(record)
    return path


def plugin(**painters):
    module = ModuleType("painters")
    module.oops_painters = hookimpl(lambda: [Painter(*pair) for pair in painters.items()])
    return [module]


def test_the_page_of_a_training_run(recursion, browse):
    before = recursion.read_bytes()
    done = oops("report", recursion)
    assert (done.returncode, done.stdout) == (0, f"{recursion.with_suffix('.html')}\n")
    assert recursion.read_bytes() == before
    seen = browse(
        recursion.with_suffix(".html").read_text(encoding="utf-8"),
        """
        const entries = [...Array(17).keys()].map((n) => (open(n), {
          tokens: texts("#entry .tokens").map((text) => text.trim()),
          python: one("#entry .python")?.textContent ?? one("#entry .none")?.textContent,
        }));
        send(one(".lineage a.c2"), "click");
        const word = texts("#entry h3, #entry .tokens a");
        type(one("#query"), "5,14 42");
        const film = one("#picture-12 svg"), slider = one("#picture-12 input"), frames = [];
        for (let time = 0; time < slider.max; time += 0.2) {
          type(slider, time);
          frames.push([...film.children].slice(4).map((disk) => {
            const { x, width } = disk.getBBox();
            return 1 + Math.floor(3 * (x + width / 2) / film.viewBox.baseVal.width);
          }));
        }
        return { entries, word, frames, found: texts("#list span"), bars: all(".bars a").length };
        """,
    )
    solutions = show(recursion)["solutions"]
    assert seen["bars"] == len(solutions) == 15
    for stored, entry in zip(solutions, seen["entries"], strict=False):
        assert entry["tokens"][0] == stored["program"]
    exec(seen["entries"][4]["python"], factorial := {})
    exec(seen["entries"][14]["python"], catalan := {})
    assert (factorial["f"](10), catalan["f"](12)) == (math.factorial(10), 208012)
    assert "has effects" in seen["entries"][12]["python"]
    assert "untyped" in seen["entries"][13]["python"]
    assert {"factorial", "hanoi"} <= {*seen["word"]}
    assert seen["found"] == [solutions[14]["name"]]
    positions = [pegs for pegs, _ in groupby(seen["frames"])]
    assert (positions[0], positions[-1], len(positions)) == ([1] * 4, [3] * 4, 2**4)


def test_names_stay_text(tmp_path, browse):
    drawn = [
        Plot([Points([1], [2], MARKUP)], MARKUP, MARKUP, caption=MARKUP),
        Tree(MARKUP, [Tree(MARKUP)], MARKUP),
    ]
    called, about = solution(MARKUP, domain=MARKUP), {"statement": MARKUP, "answer": MARKUP}
    solutions = [called, solution(MARKUP + "1", f"x {called[1].name} end")]
    solutions += [solution(MARKUP + str(n), domain="art", **about, data=n) for n in (0, -1, "x")]
    path = store(tmp_path / "<img src=x>.db", solutions)
    seen = browse(
        report(path, plugins=plugin(art=lambda subject: drawn[int(subject.data)])),
        """
        send(one(".bars a"), "pointerover");
        open(2);
        return {
          title: page.title, elements: all("img, script").length,
          names: texts("#list span, .bars span:first-child, #tip b, .picture a"),
          labels: texts("#entry :is(pre, .name, .legend li, figcaption), .tree code"),
        };
        """,
    )
    assert (seen["title"], seen["elements"]) == ("<img src=x>.db · oops-search", 2)
    assert len(seen["names"]) == 15
    assert all(name.startswith(MARKUP) for name in seen["names"])
    assert seen["labels"] == [MARKUP] * 8


def test_a_large_page_draws_only_some_of_its_entries(tmp_path, browse):
    def every_tenth(subject):
        asked.append(subject)
        return Tree(subject.name) if subject.name.endswith("0") else None

    solutions, asked = [solution("first")], []
    for n in range(1, 3000):
        program = f"x {solutions[n // 40][1].name} {n} add end"
        solutions.append(solution(f"A{n:06}", program, cost=(n // 2, n // 2 * 9, n / 10)))
    seen = browse(
        report(store(tmp_path / "many.db", solutions), plugins=plugin(direct=every_tenth)),
        """
        const elements = all("*").length, rows = [all("#list a").length];
        one("#list button").click();
        rows.push(all("#list a").length);
        type(one("#order"), "steps");
        const costliest = one("#list span").textContent;
        open(2999);
        return { elements, rows, costliest, python: one(".python").textContent };
        """,
    )
    assert seen["elements"] < 2500
    assert (seen["rows"], seen["costliest"]) == ([100, 200], "A002998")
    exec(seen["python"], space := {})
    assert space["f"](0) == 2999 + 74 + 1
    assert [subject.name for subject in asked] == [
        r.name for r, _ in solutions[::-1][: 10 * MAX_PICTURES]
    ]
    assert asked[0].examples[2].output == 2


def test_the_painter_in_the_docs(tmp_path):
    page = (Path(__file__).parents[1] / "docs" / "reports.md").read_text(encoding="utf-8")
    (tmp_path / "terms.py").write_text(re.search("```python(.*?)```", page, re.S)[1])
    path = store(tmp_path / "a.db", [solution("a", domain="closed form")])
    assert "a(n) against n" in report(path, plugins=[tmp_path / "terms.py"])


def vast_tree():
    tree = Tree("axiom")
    for _ in range(5000):
        tree = Tree("step", [tree, tree])
    return tree


@pytest.mark.parametrize(
    ("paint", "shown"),
    [
        (lambda subject: 1 / 0, "ZeroDivisionError"),
        (lambda subject: "<svg/>", "not a str"),
        (lambda subject: subject.run(3), "not a generated problem"),
        (lambda subject: Plot([Points([1, 2], [1])]), "ValueError"),
        (lambda subject: Film([[Box(0, 0, 1, 1)], []]), "ValueError"),
        (lambda subject: Film([[Box(0, 0, 1, 1)]]), "<rect"),
        (lambda subject: Plot([]), "<svg"),
        (lambda subject: Plot([Curve(range(5), [0, 1, math.nan, None, 2])]), r'd="M[^"]*L[^"]*M'),
        (lambda subject: Plot([Points(range(10**5), range(10**5))]), "<circle"),
        (lambda subject: vast_tree(), "<code>…"),
    ],
)
def test_no_picture_loses_or_swamps_the_page(tmp_path, paint, shown):
    page = report(store(tmp_path / "a.db", [solution("a")]), plugins=plugin(direct=paint))
    assert re.search(shown, re.search('id="picture-0".*?</figure>', page, re.S)[0])
    assert "def f(n)" in page
    assert len(page) < 100_000


@pytest.mark.parametrize(
    ("costs", "seconds"),
    [
        ([(5, 50, 1), (9, 20, 2), (7, 90, 4)], 7),
        ([(5, 50, 1), (7, 70, 2), (9, 90, 4)], 7),
        ([(n, 10 * n, n) for n in range(1, 21)], 20),
        ([(9, 20, 2), (5, 50, 1), (5, 50, 1.5)], 2),
    ],
)
def test_the_time_of_a_shared_search_counts_once(costs, seconds):
    assert Costs([solution("a", cost=cost)[0] for cost in costs]).seconds == seconds


def test_weights_follow_the_order_of_the_solutions(tmp_path):
    programs = [f"x {name} {n} add end" for name in ("square", "neg") for n in range(20, 24)]
    path = store(tmp_path / "a.db", [solution(program, program) for program in programs])
    with Experience(path, REGISTRY) as experience:
        moves = weights.moves(experience)
    rose = {move.token: move.rates for move in moves["Rose"]}
    assert rose["square"][3] == 2 * rose["square"][7] == 2 * rose["neg"][7] > 0 == rose["neg"][3]
    assert all(move.rates[-1] == 0 < move.prior for move in moves["Fell"])


def test_an_empty_experience(tmp_path, browse):
    seen = browse(report(store(tmp_path / "a.db", [])), 'return texts(".none, #count")')
    assert (seen[0], seen[-1]) == ("Nothing is stored yet.", "0 of 0")


def test_bad_input(recursion, tmp_path):
    other, before = shutil.copy(recursion, tmp_path / "other.db"), recursion.read_bytes()
    assert_refused(oops("report", tmp_path / "none.db"), "no such file")
    assert_refused(oops("report", recursion, "-o", recursion), "not be overwritten")
    for output, cause in [(other, "is a database"), (tmp_path / "no" / "a.html", "No such file")]:
        with pytest.raises(InputError, match=cause):
            report(recursion, output)
    assert recursion.read_bytes() == other.read_bytes() == before
    assert not (tmp_path / "none.html").exists()
