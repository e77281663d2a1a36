"""The smallest and the largest reports, with hostile labels, in a browser and in LaTeX."""

import re
import shutil
import subprocess
from itertools import combinations, product

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from playwright.sync_api import sync_playwright

from invented import invent
from rrlearn.experiment.names import MethodId
from rrlearn.parts import BINARIZATIONS
from rrlearn.planning.description import UserTable
from rrlearn.report import drawing
from rrlearn.report.blocks import Chart, Folded
from rrlearn.report.findings import Findings
from rrlearn.report.page import sections_of
from rrlearn.report.render import render
from rrlearn.report.words import Words

HOSTILE = [
    "<script>alert(1)</script>",
    "=1+1",
    "a&b_%",
    "../x",
    "$x^$",
    "r|s {0}",
    "Größe猫",
    "[*]",
]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
LEARNERS = ("c45", "logistic", "xgboost", "svm", "random_forest")
METHODS = [MethodId(*names) for names in product(LEARNERS, BINARIZATIONS)][:40]
SHAPES = {
    "few": (["car", "glass", "vowel", "yeast"], METHODS[:2] + METHODS[4:5], HOSTILE[:2]),
    "many": (HOSTILE[:4], METHODS, [*HOSTILE, *(f"a long name of class {i}" for i in range(292))]),
    "one table": (HOSTILE[:1], METHODS[:5], HOSTILE),
}


def hostile_table(classes):
    notes = {
        "format": "CSV.",
        "rows": 900,
        "classes": dict.fromkeys(classes, 1),
        "warnings": HOSTILE,
        "left_out": {},
        "made": dict.fromkeys(HOSTILE[:2], HOSTILE[0]),
        "missing": dict.fromkeys(HOSTILE, 0),
        "columns": dict.fromkeys(HOSTILE, "numeric"),
    }
    return UserTable(notes, sha256={"table": "0"})


@pytest.fixture(scope="module", params=SHAPES)
def analysis(request, tmp_path_factory):
    datasets, methods, classes = SHAPES[request.param]
    errors = {
        (name, "cv", method): 0.1 + (m + 3 * (m * s % 4)) / 200
        for (s, name), (m, method) in product(enumerate(datasets), enumerate(methods))
    }
    return invent(
        tmp_path_factory.mktemp("report"),
        errors,
        rows=900,
        classes=classes,
        user_table=None if request.param == "few" else hostile_table(classes),
        name=HOSTILE[0],
        claim_families=("F", "R"),
        comparisons=((methods[2], methods[0]),),
        recommends=len(datasets) == 1,
    )


@pytest.fixture(scope="module")
def tables(analysis):
    return analysis.for_report()


@pytest.fixture(scope="module")
def report(analysis, tables):
    folder = analysis.folder / "out"
    outputs = {"page": folder / "index.html", "record": folder / ".report-0"}
    render(**tables, model=[], **outputs, study=analysis.study)
    return folder


@pytest.fixture
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


def test_the_page_is_small_and_its_files_exist(report):
    page = (report / "index.html").read_text()
    assert len(page.encode()) < 5e6
    assert page.count("<script>") == 1
    assert not re.search(r"\b(nan|inf|None)\b", re.sub(r'src="[^"]*"', "", page))
    links = re.findall(r'href="(?!#|data:)([^"]*)"', page)
    assert len(links) > 10
    assert all((report / link).resolve().is_relative_to(report) for link in links)
    assert all((report / link).is_file() for link in links)


def charts(blocks):
    for block in blocks:
        if isinstance(block, Chart):
            yield block
        elif isinstance(block, Folded):
            yield from charts(block.blocks)


def test_no_label_overlaps_or_is_cut_off(analysis, tables):
    findings = Findings.read(analysis.study, tables)
    words = Words(analysis.study)
    drawing.use_style()
    sections = sections_of(analysis.study).values()
    blocks = [block for section in sections for block in section(findings, words)]
    drawn = list(charts(blocks))
    assert len(drawn) > 2
    for chart in drawn:
        FigureCanvasAgg(chart.figure).draw()
        for axis in (axis for panel in chart.figure.axes for axis in (panel.xaxis, panel.yaxis)):
            low, high = sorted(axis.get_view_interval())
            ticks = [x.label1 for x in axis.get_major_ticks() if low <= x.get_loc() <= high]
            texts = [x for x in (*ticks, axis.label) if x.get_visible() and x.get_text()]
            boxes = [text.get_window_extent() for text in texts]
            assert not any(a.overlaps(b) for a, b in combinations(boxes, 2)), chart.name
            page = chart.figure.bbox.padded(1)
            assert all(page.contains(*x.min) and page.contains(*x.max) for x in boxes), chart.name


@pytest.mark.needs("chromium")
def test_in_a_browser(report, browser):
    page, events, url = browser.new_page(), [], (report / "index.html").as_uri()
    for kind in ("console", "pageerror", "dialog"):
        page.on(kind, lambda event: events.append(event))
    page.on("request", lambda request: events.append(request.url))
    page.goto(url)
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert HOSTILE[0] in page.inner_text("h1")
    for link in page.locator("nav li a").all():
        link.click()
        assert page.locator(":target h2").inner_text().endswith(link.inner_text())

    table = page.locator("#table-errors-1, #table-recommendation")
    button = table.locator("th.n button").nth(1)
    place = button.evaluate("button => button.parentNode.cellIndex") + 1
    orders = []
    for _ in range(2):
        button.press("Enter")
        cells = table.locator(f"td:nth-child({place})").all_inner_texts()
        orders.append([float(x[0]) for cell in cells if (x := re.search(r"[\d.]+", cell))])
    assert orders[1] != orders[0] == sorted(orders[0]) == orders[1][::-1]
    assert events == [url]


@pytest.mark.needs("chromium")
def test_on_a_phone_without_javascript(report, browser):
    page = browser.new_page(viewport={"width": 360, "height": 700}, java_script_enabled=False)
    page.goto((report / "index.html").as_uri())
    page.locator("summary").first.press("Enter")
    assert page.locator("details table").first.is_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.needs("pdflatex")
def test_the_tables_compile(report):
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "-draftmode", "all.tex"]
    done = subprocess.run(
        command, cwd=report / "tables", capture_output=True, stdin=subprocess.DEVNULL
    )
    assert done.returncode == 0, done.stdout[-2000:]
