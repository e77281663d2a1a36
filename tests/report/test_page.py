"""The smallest and the largest reports, with hostile labels, in a browser and in LaTeX."""

import csv
import re
import shutil
import subprocess
from itertools import combinations, product

import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from playwright.sync_api import sync_playwright

from invented import invent, invented_table
from rrlearn.parts import BINARIZATIONS
from rrlearn.report import drawing
from rrlearn.report.blocks import Chart, Folded
from rrlearn.report.folder import replace_report
from rrlearn.report.page import render, sections_of
from rrlearn.report.words import Words
from rrlearn.study.names import MAJORITY, MethodId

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
    "one table": (HOSTILE[:1], [*METHODS[:5], MAJORITY], HOSTILE),
}


def hostile_table(classes):
    notes = {
        "rows": 900,
        "classes": dict.fromkeys(classes, 1),
        "warnings": HOSTILE,
        "doubts": HOSTILE[:1],
        "cases": [{"rows": "later", "meaning": HOSTILE[0], "folds": HOSTILE[1], "option": ""}],
        "left_out": {HOSTILE[1]: "it looks like an id"},
        "made": dict.fromkeys(HOSTILE[:2], HOSTILE[0]),
        "missing": dict.fromkeys(HOSTILE, 0),
        "columns": dict.fromkeys(HOSTILE, "numeric"),
    }
    return invented_table(**notes)


@pytest.fixture(scope="module", params=SHAPES)
def analysis(request):
    datasets, methods, classes = SHAPES[request.param]
    errors = {
        (name, "cv", method): 0.8 if method == MAJORITY else 0.1 + (m + 3 * (m * s % 4)) / 200
        for (s, name), (m, method) in product(enumerate(datasets), enumerate(methods))
    }
    return invent(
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
def report(analysis, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    replace_report(folder, render(analysis.findings))
    return folder


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


def test_the_page_is_small_and_its_files_exist(report):
    page = (report / "index.html").read_text()
    assert len(page.encode()) < 5e6
    assert page.count("<script>") == 1
    assert not re.search(r"\b(nan|inf|None)\b", re.sub(r'src(set)?="[^"]*"', "", page))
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


def test_no_label_overlaps_or_is_cut_off(analysis):
    findings = analysis.findings
    words = Words(analysis.study)
    drawing.use_style()
    sections = sections_of(analysis.study).values()
    blocks = [block for section in sections for block in section(findings, words)]
    drawn = list(charts(blocks))
    assert len(drawn) > 2
    for chart, sheet in product(drawn, (drawing.WIDE, drawing.NARROW)):
        if chart.is_compact and sheet is drawing.WIDE:
            continue
        figure = chart.draw(sheet)
        FigureCanvasAgg(figure).draw()
        page = figure.bbox.padded(1)
        legends = [legend.get_window_extent() for legend in figure.legends]
        for axis in (axis for panel in figure.axes for axis in (panel.xaxis, panel.yaxis)):
            low, high = sorted(axis.get_view_interval())
            ticks = [tick for tick in axis.get_major_ticks() if low <= tick.get_loc() <= high]
            labels = [label for tick in ticks for label in (tick.label1, tick.label2)]
            texts = [x for x in (*labels, axis.label) if x.get_visible() and x.get_text()]
            boxes = [*legends, *(text.get_window_extent() for text in texts)]
            where = (chart.name, sheet)
            assert not any(a.overlaps(b) for a, b in combinations(boxes, 2)), where
            assert all(page.contains(*x.min) and page.contains(*x.max) for x in boxes), where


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
    assert not page.locator("#picker").is_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.fixture
def phone(report, browser):
    page = browser.new_page(viewport={"width": 390, "height": 800})
    page.goto((report / "index.html").as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    yield page
    page.close()


@pytest.mark.needs("chromium")
def test_on_a_phone_each_figure_is_whole_and_hardly_shrunk(phone):
    images = phone.locator("figure img").evaluate_all(
        """all => all.map(image => ({
            ...image.getBoundingClientRect().toJSON(), natural: image.naturalWidth}))"""
    )
    assert len(images) > 3
    for image in images:
        assert 0 <= image["left"] < image["right"] <= 390
        assert image["width"] > 0.9 * image["natural"] > 0
    assert phone.evaluate("document.documentElement.scrollWidth") == 390


@pytest.mark.needs("chromium")
def test_on_a_phone_a_wide_table_says_so_and_keeps_its_first_column(phone):
    phone.evaluate("new Promise(drawn => requestAnimationFrame(() => setTimeout(drawn)))")
    frames = phone.locator(".scroll").evaluate_all(
        """all => all.map(frame => {
            frame.scrollLeft = frame.scrollWidth;
            const first = frame.querySelector("th").getBoundingClientRect();
            return {
                scrolls: frame.scrollLeft > 0,
                says_so: frame.previousElementSibling.checkVisibility(),
                moved: first.left - frame.getBoundingClientRect().left,
                width: first.width,
            };
        })"""
    )
    assert {frame["scrolls"] for frame in frames} == {True, False}
    for frame in frames:
        assert frame["says_so"] == frame["scrolls"]
        assert abs(frame["moved"]) < 1
        assert frame["width"] < 200 or not frame["scrolls"]


@pytest.mark.needs("chromium")
def test_in_print_nothing_is_larger_than_the_paper(phone):
    phone.set_viewport_size({"width": 718, "height": 1000})  # A4, less its margins
    phone.emulate_media(media="print")
    assert phone.evaluate("document.documentElement.scrollWidth") == 718
    heights = phone.locator("figure img").evaluate_all("all => all.map(image => image.height)")
    assert 0 < max(heights) < 900  # which leaves room for a caption


@pytest.mark.needs("chromium")
@pytest.mark.needs("pdftotext")
def test_in_print_a_long_table_has_its_headings_on_each_page(phone):
    phone.locator("#table-metrics table").evaluate("table => document.body.replaceChildren(table)")
    phone.add_style_tag(content="td { height: 6cm; }")
    pdf = phone.pdf()
    text = subprocess.run(["pdftotext", "-", "-"], input=pdf, capture_output=True, check=True)
    *pages, _ = text.stdout.decode().split("\f")
    assert len(pages) > 1
    assert all("Accuracy" in page for page in pages)


def cells_of(table):
    return table.locator("tr").evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    )


@pytest.mark.needs("chromium")
def test_the_pair_picker_agrees_with_the_results(analysis, report, phone):
    results = pd.read_csv(report / "tables" / "results.csv")
    results["dataset"] = results["dataset"].str.removeprefix("'")
    results["method"] = results["learner"] + "." + results["binarization"] + ".none"
    errors = results.pivot(index="dataset", columns="method", values="error_pct")
    picker = phone.locator("#picker")
    methods = list(errors.columns)
    assert picker.locator("select").first.locator("option").count() == len(methods)
    for first, second in [(methods[0], methods[-1]), (methods[2], methods[1])]:
        picker.get_by_label("Method A").select_option(first)
        picker.get_by_label("Method B").select_option(second)
        _, *rows = cells_of(picker)
        shown = pd.DataFrame(rows).set_index(0)[[2, 3]].astype(float)
        expected = errors[[first, second]]
        if analysis.study.recommends:  # by class, and these classes have nearly the same size
            assert sorted(shown.index) == sorted(HOSTILE)
            assert list(100 - shown.mean()) == pytest.approx(list(expected.iloc[0]), abs=0.1)
            lead = shown[2] - shown[3]
        else:
            assert shown.sort_index().to_numpy() == pytest.approx(expected.to_numpy(), abs=0.005)
            lead = expected[second] - expected[first]
        counts = re.findall(r" on (\d+)", picker.locator("output").inner_text())
        assert list(map(int, counts)) == [sum(lead > 0), sum(lead < 0), sum(lead == 0)]


@pytest.mark.needs("chromium")
def test_a_tables_csv_is_the_table_shown(report, phone):
    figures = phone.locator("figure:has(table)").all()
    assert len(figures) > 5
    for figure in figures:
        link = figure.get_by_role("link", name="CSV").get_attribute("href")
        with (report / link).open(encoding="utf-8-sig", newline="") as file:
            rows = [[cell.removeprefix("'") for cell in row] for row in csv.reader(file)]
        assert rows == cells_of(figure)


@pytest.mark.needs("chromium")
def test_decimals_in_a_column_of_text_sort_as_numbers(phone):
    table = phone.locator("[id^=table-recall] table").first
    table.evaluate(
        """table => table.tBodies[0].innerHTML =
            ["0.5", "rest", "−1", "0.25", "10", "2"].map(x => `<tr><td>${x}</td></tr>`).join("")"""
    )
    table.get_by_role("button").first.click()
    assert table.locator("td").all_inner_texts() == ["−1", "0.25", "0.5", "2", "10", "rest"]


def test_better_or_worse_stands_only_beside_a_significant_test(report):
    rows = pd.read_csv(report / "tables" / "tests-1.csv")
    has_direction = rows["outcome"].isin(["better", "worse"])
    assert not has_direction.all()
    assert (rows.loc[has_direction, "mcnemar_p"] < 0.05).all()


@pytest.mark.needs("pdflatex")
def test_the_tables_compile_and_none_overflows(report):
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "-draftmode", "all.tex"]
    done = subprocess.run(
        command, cwd=report / "tables", capture_output=True, stdin=subprocess.DEVNULL
    )
    assert done.returncode == 0, done.stdout[-2000:]
    assert not re.findall(rb"Overfull .*|Float too large.*", done.stdout)
