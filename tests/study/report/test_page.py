"""The smallest and the largest reports, with hostile labels, in a browser and in LaTeX."""

import csv
import io
import re
import shutil
import subprocess
from itertools import chain, combinations, product

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from playwright.sync_api import expect, sync_playwright
from sklearn.metrics import confusion_matrix

from invented import invent, invented_table
from rrlearn import load_predictions
from rrlearn.methods.names import MAJORITY, MethodId
from rrlearn.parts import BINARIZATIONS
from rrlearn.pipeline.report_folder import replace_report
from rrlearn.study.report import drawing
from rrlearn.study.report.blocks import Chart, Folded
from rrlearn.study.report.page import render
from workdir import ROOT, text_of

pytestmark = pytest.mark.slow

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
    replace_report(folder, render(analysis.page()))
    return folder


@pytest.fixture(scope="module")
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@pytest.fixture
def open_page(chromium):
    """Opens pages, and fails the test if any has an error or writes to the console."""
    pages, complaints = [], []

    def opened(url, width=1280, **options):
        page = chromium.new_page(viewport={"width": width, "height": 800}, **options)
        pages.append(page)
        for kind in ("console", "pageerror", "dialog"):
            page.on(kind, lambda event: complaints.append(event))
        page.on("request", lambda asked: asked.url.startswith("file:") or complaints.append(asked))
        page.goto(url)
        if options.get("java_script_enabled", True):
            page.locator("#chosen > *").first.wait_for()
        return page

    yield opened
    for page in pages:
        page.close()
    assert complaints == []


@pytest.fixture(scope="module")
def alone(report, tmp_path_factory):
    """The page's address, once it has been sent without its folder."""
    folder = tmp_path_factory.mktemp("alone")
    shutil.copy(report / "index.html", folder)
    return (folder / "index.html").as_uri()


def test_the_page_is_small_and_links_to_no_file(report):
    page = (report / "index.html").read_text()
    assert len(page.encode()) < 3e6
    assert page.count("<script") == 1
    assert not re.search(r"\b(nan|inf|None|inconclusive)\b|\d %", shown_words(page))
    assert not re.findall(r'(?:href|src|srcset)="(?!#|data:)', page)
    assert all(f'id="{anchor}"' in page for anchor in re.findall(r'href="#([^"]*)"', page))
    names = [path.name for path in report.rglob("*.*")]
    assert len(names) == len(set(names))


def shown_words(page):
    """Without the explorer's buttons, and with the spaces before % as they are."""
    page = re.sub("<button.*?</button>", "", page).replace("\N{NO-BREAK SPACE}", "")
    return text_of(page)


def charts(blocks):
    for block in blocks:
        if isinstance(block, Chart):
            yield block
        elif isinstance(block, Folded):
            yield from charts(block.blocks)


def test_no_label_overlaps_or_is_cut_off(analysis):
    drawing.use_style()
    content = analysis.page()
    blocks = chain(content.answer, content.best, *content.evidence.values())
    drawn = list(charts(blocks))
    assert len(drawn) > 2
    for chart, sheet in product(drawn, (drawing.WIDE, drawing.NARROW)):
        if chart.is_compact and sheet is drawing.WIDE:
            continue
        figure = chart.draw(sheet)
        FigureCanvasAgg(figure).draw()
        page = figure.bbox.padded(1)
        for axis in (axis for panel in figure.axes for axis in (panel.xaxis, panel.yaxis)):
            low, high = sorted(axis.get_view_interval())
            ticks = [tick for tick in axis.get_major_ticks() if low <= tick.get_loc() <= high]
            labels = [label for tick in ticks for label in (tick.label1, tick.label2)]
            texts = [x for x in (*labels, axis.label) if x.get_visible() and x.get_text()]
            boxes = [text.get_window_extent() for text in texts]
            where = (chart.name, sheet)
            assert not any(a.overlaps(b) for a, b in combinations(boxes, 2)), where
            assert all(page.contains(*x.min) and page.contains(*x.max) for x in boxes), where


@pytest.mark.needs("chromium")
def test_in_a_browser(alone, open_page):
    page = open_page(alone)
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert HOSTILE[0] in page.inner_text("nav b")
    for link in page.locator("nav a").all()[1:]:
        link.click()
        assert page.locator(":target h2").inner_text() == link.inner_text()
        expect(page.locator("nav")).to_be_in_viewport()

    choose(page, view="results")
    table = page.locator("#chosen")
    orders = []
    for _ in range(2):
        table.locator("th.n button").nth(1).press("Enter")
        orders.append(list(map(float, table.locator("td:nth-child(3)").all_inner_texts())))
    assert orders[1] != orders[0] == sorted(orders[0]) == orders[1][::-1]


@pytest.mark.needs("chromium")
def test_the_top_bar_leads_back_to_what_the_explorer_showed(alone, open_page):
    page = open_page(alone)
    for view in ("confusion", "results", "compare"):
        page.get_by_role("link", name="Explorer", exact=True).click()
        choose(page, view=view)
        shown = page.inner_text("#chosen")
        page.get_by_role("link", name="The answer").click()
        expect(page.locator("h1")).to_be_in_viewport()
        page.get_by_role("link", name="Explorer", exact=True).click()
        expect(page.locator("#choice")).to_be_in_viewport()
        expect(page.locator("select[name=view]")).to_have_value(view)
        assert page.inner_text("#chosen") == shown


@pytest.mark.needs("chromium")
def test_each_point_of_a_comparison_names_itself_on_hover_and_on_a_tap(open_page):
    url = (ROOT / "reports/reference/quick/index.html").as_uri()
    for has_touch in (False, True):
        page = open_page(url, width=390, has_touch=has_touch)
        _, *rows = cells_of(page.locator("#chosen table"))
        points = page.locator(".scatter g")
        assert points.count() == len(rows) > 5
        assert not page.locator(".scatter g text:visible").count()
        place, (name, first, second, *_) = max(enumerate(rows), key=lambda row: float(row[1][2]))
        dot = points.nth(place).locator("circle")
        dot.tap() if has_touch else dot.hover()
        named = page.locator(".scatter g text:visible")
        expect(named).to_have_text(f"{name}: {first} against {second}")
        is_below_the_diagonal = float(dot.get_attribute("cy")) > 300 - float(
            dot.get_attribute("cx")
        )
        assert is_below_the_diagonal == (float(first) < float(second))


@pytest.mark.needs("chromium")
def test_the_explorer_marks_the_best_of_a_row_and_orders_classes_as_people_do(open_page):
    page = open_page((ROOT / "reports/reference/quick/index.html").as_uri())
    choose(page, view="results")
    for metric, best in (("error_pct", min), ("macro_f1_pct", max)):
        choose(page, metric=metric)
        row = page.locator("#chosen tbody tr").first
        values = [float(cell) for cell in row.locator("td[data-n]").all_inner_texts()]
        assert set(map(float, row.locator(".good").all_inner_texts())) == {best(values)}
    choose(page, view="confusion", on="abalone:holdout")
    (_, *classes), *_ = cells_of(page.locator("#chosen"))
    assert classes == sorted(classes, key=int) != sorted(classes)


@pytest.mark.needs("chromium")
def test_on_a_phone_without_javascript(alone, open_page):
    page = open_page(alone, width=360, java_script_enabled=False)
    for layer in ("h1", "#the-answer :is(img, .bars)", "#the-evidence > figure table"):
        assert page.locator(layer).first.is_visible()
    page.get_by_text("The data, and its credits").press("Enter")
    assert page.locator("#table-datasets table").is_visible()
    assert not page.locator("#choice").is_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.fixture
def phone(alone, open_page):
    page = open_page(alone, width=390)
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    return page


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
def test_on_a_phone_a_wide_table_says_so_and_keeps_its_headings(phone):
    phone.evaluate("new Promise(drawn => requestAnimationFrame(() => setTimeout(drawn)))")
    frames = phone.locator(".scroll").evaluate_all(
        """all => all.map(frame => {
            frame.scrollTo(frame.scrollWidth, frame.scrollHeight);
            const first = frame.querySelector("th").getBoundingClientRect();
            return {
                scrolls: frame.scrollLeft > 0,
                says_so: frame.previousElementSibling.textContent.includes("more columns"),
                moved: first.left - frame.getBoundingClientRect().left,
                risen: frame.getBoundingClientRect().top - first.top,
                width: first.width,
            };
        })"""
    )
    assert {frame["scrolls"] for frame in frames} == {True, False}
    for frame in frames:
        assert frame["says_so"] == frame["scrolls"]
        assert abs(frame["moved"]) < 1
        assert frame["risen"] < 1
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
    phone.locator("#table-ranks table, #table-recall table").first.evaluate(
        "table => document.body.replaceChildren(table)"
    )
    phone.add_style_tag(content="td { height: 12cm; }")
    pdf = phone.pdf()
    text = subprocess.run(["pdftotext", "-", "-"], input=pdf, capture_output=True, check=True)
    *pages, _ = text.stdout.decode().split("\f")
    assert len(pages) > 1
    assert all("interval" in page for page in pages)


def cells_of(table):
    rows = table.locator("tr").evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    )
    return [[cell.replace("\N{NO-BREAK SPACE}", " ") for cell in row] for row in rows]


def choose(page, **menus):
    for name, value in menus.items():
        page.locator(f"select[name={name}]").select_option(value)
        page.wait_for_function("() => new Promise(shown => setTimeout(() => shown(true), 20))")


def errors_in(report):
    results = pd.read_csv(report / "tables" / "results.csv")
    results["dataset"] = results["dataset"].str.removeprefix("'")
    return results.pivot(index="dataset", columns="method", values="error_pct")


@pytest.mark.needs("chromium")
def test_the_explorer_has_every_result_and_shows_what_is_picked(report, phone):
    errors = errors_in(report)
    choose(phone, view="results")
    _, *rows = cells_of(phone.locator("#chosen"))
    shown = [row[1:2] if len(errors) == 1 else row[1:] for row in rows]
    assert np.sort(np.array(shown, float), None) == pytest.approx(np.sort(errors, None), abs=0.005)

    method, dataset = errors.columns[0], errors.index[0]
    for name, value in (("method", method), ("dataset", dataset)):
        phone.locator(f"button[name=none][value={name}]").click()
        expect(phone.locator("#chosen")).to_contain_text("Pick a data set")
        phone.locator(f"input[name={name}][value='{value}']").check()
    choose(phone, metric="macro_f1_pct")
    headings, row = cells_of(phone.locator("#chosen"))
    assert headings[1] == "Macro-F1, %"
    assert float(row[2]) == pytest.approx(errors.loc[dataset, method], abs=0.005)


@pytest.mark.needs("chromium")
def test_after_back_and_in_a_copied_link_the_menus_and_the_numbers_agree(report, phone, open_page):
    errors = errors_in(report)
    a, b, c = errors.columns[:3]

    def assert_compares(page, first, second):
        menus = [page.locator(f"select[name={name}]") for name in ("first", "second")]
        expect(menus[0]).to_have_value(first)
        expect(menus[1]).to_have_value(second)
        headings, *rows = cells_of(page.locator("#chosen table").first)
        assert headings[1:3] == [menu.locator(":checked").inner_text() for menu in menus]
        shown = pd.DataFrame(rows).set_index(0)[[1, 2]].astype(float).sort_index()
        assert shown.to_numpy() == pytest.approx(errors[[first, second]].to_numpy(), abs=0.005)

    choose(phone, view="compare", first=a, second=b)
    assert_compares(phone, a, b)
    if len(errors) > 1:
        lead = errors[b] - errors[a]
        counts = re.findall(r" on (\d+)", phone.locator("#chosen > p").inner_text())
        assert list(map(int, counts)) == [sum(lead > 0), sum(lead < 0), sum(lead == 0)]
    choose(phone, second=c)
    copy = open_page(phone.url)
    assert_compares(copy, a, c)
    expect(copy.locator("#choice")).to_be_in_viewport()
    phone.goto("about:blank")
    phone.go_back()
    assert_compares(phone, a, c)
    phone.go_back()
    assert_compares(phone, a, b)


@pytest.mark.needs("chromium")
def test_a_tested_pair_has_its_verdicts_in_both_directions(analysis, report, phone):
    tests = pd.read_csv(report / "tables" / "tests.csv").sort_values("dataset")
    first, second = map(str, analysis.study.named_pairs[0])
    verdicts = tests.query("first == @first and second == @second")["outcome"].tolist()
    opposite = {"better": "worse", "worse": "better"}
    reverse = [opposite.get(verdict, verdict) for verdict in verdicts]
    for pair, expected in (((first, second), verdicts), ((second, first), reverse)):
        choose(phone, view="compare", first=pair[0], second=pair[1])
        headings, *rows = cells_of(phone.locator("#chosen table").first)
        assert sorted(row[headings.index("The first is")] for row in rows) == sorted(expected)


@pytest.mark.needs("chromium")
def test_a_confusion_matrix_is_scikit_learns(report, phone):
    rows = load_predictions(report)
    dataset, method = rows[["dataset", "method"]].iloc[-1]
    rows = rows.query("dataset == @dataset and method == @method")
    choose(phone, view="confusion", on=dataset, first=method)
    headings, *cells = cells_of(phone.locator("#chosen"))
    if headings[1] == "Predicted class":  # too many for a matrix
        expected = rows.value_counts(["label", "prediction"]).to_dict()
        assert {(true, predicted): int(n) for true, predicted, n in cells} == expected
    else:
        expected = confusion_matrix(rows["label"], rows["prediction"], labels=headings[1:])
        assert [list(map(int, row[1:])) for row in cells] == expected.tolist()


def download(figure, kind):
    with figure.page.expect_download() as started:
        figure.get_by_role("button", name=kind, exact=True).click()
    figure.page.wait_for_timeout(110)  # Chromium takes at most ten downloads a second
    return started.value.path().read_bytes()


@pytest.mark.needs("chromium")
def test_the_page_alone_makes_the_files_that_a_run_writes(report, phone):
    tables = phone.locator("[id^=table-]").all()
    assert len(tables) > 3
    for figure in tables[:: 1 + len(tables) // 6]:
        name = figure.get_attribute("data-name")
        assert download(figure, "CSV") == (report / f"tables/shown/{name}-shown.csv").read_bytes()
        assert download(figure, "LaTeX") == (report / f"tables/{name}.tex").read_bytes()
    chart = phone.locator(".chart").first
    svg = (report / "figures" / chart.get_attribute("data-name")).with_suffix(".svg")
    assert download(chart, "SVG") == svg.read_bytes()


@pytest.mark.needs("chromium")
def test_a_download_is_the_table_as_sorted(phone):
    figure = phone.locator("#chosen figure")
    for view in ("results", "confusion"):
        choose(phone, view=view)
        figure.locator("th button").nth(1).dblclick()
        text = download(figure, "CSV").decode("utf-8-sig")
        rows = [[cell.removeprefix("'") for cell in row] for row in csv.reader(io.StringIO(text))]
        assert rows == cells_of(figure)
        assert not any(
            cell.startswith("=") for row in csv.reader(io.StringIO(text)) for cell in row
        )


@pytest.mark.needs("chromium")
def test_decimals_in_a_column_of_text_sort_as_numbers(phone):
    table = phone.locator("#table-datasets table")
    table.evaluate(
        """table => table.tBodies[0].innerHTML =
            ["0.5", "rest", "−1", "0.25", "10", "2"].map(x => `<tr><td>${x}</td></tr>`).join("")"""
    )
    table.get_by_role("button").first.click()
    assert table.locator("td").all_inner_texts() == ["−1", "0.25", "0.5", "2", "10", "rest"]


@pytest.mark.needs("chromium")
@pytest.mark.parametrize("page", sorted(ROOT.glob("reports/reference/*/index.html")))
def test_a_reference_report_is_short_and_opens_with_its_answer(page, open_page):
    assert page.stat().st_size <= 3e6
    shown = open_page(page.as_uri())
    assert shown.evaluate("document.documentElement.scrollHeight") <= 14_000
    assert "?" in shown.inner_text(".question")
    expect(shown.locator("h1")).to_be_in_viewport(ratio=1)
    expect(shown.locator("#the-answer :is(img, .cards)").first).to_be_in_viewport(ratio=0.6)
    assert not re.search("under a tenth|reservation|Holm's p", shown.inner_text("main"))
    scrolling = shown.locator(".scroll").evaluate_all(
        """all => all
            .filter(frame => frame.scrollWidth > frame.clientWidth
                || frame.scrollHeight > frame.clientHeight)
            .map(frame => frame.querySelectorAll("tr").length)"""
    )
    assert all(n_rows > 60 for n_rows in scrolling)


def test_better_or_worse_stands_only_beside_a_significant_test(report):
    rows = pd.read_csv(report / "tables" / "tests.csv")
    has_direction = rows["outcome"].isin(["better", "worse"])
    assert not has_direction.all()
    assert (rows.loc[has_direction, "mcnemar_p"] < 0.05).all()


@pytest.mark.needs("pdflatex")
def test_the_tables_compile_and_none_overflows(report):
    assert_compiles(report / "tables")


def assert_compiles(folder):
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "-draftmode", "all.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stdout[-2000:]
    assert not re.findall(rb"Overfull .*|Float too large.*", done.stdout)
