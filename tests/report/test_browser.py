import re
import shutil
from xml.etree import ElementTree

import pytest

from tests.report.reports import (
    MONTHS,
    SCRIPT,
    TRAIN,
    TYPES,
    dated_documents,
    markup_documents,
    report,
    trained,
)

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on PATH")


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a report, and fails the test if it ever logs, throws or asks for anything."""
    page, path, trouble = browser.new_page(offline=True), tmp_path / "report.html", []
    page.set_default_timeout(10_000)
    for event in "console", "pageerror", "dialog":
        page.on(event, lambda what: trouble.append(str(what)))
    page.on(
        "request",
        lambda request: request.url.startswith((path.as_uri(), "data:")) or trouble.append(request.url),
    )

    def open_report(html, fragment=""):
        path.write_text(html, "utf-8")
        page.goto(path.as_uri() + fragment)
        return page

    yield open_report
    page.close()
    assert trouble == []


@pytest.fixture(scope="module")
def sample_page(sample_model):
    return report(sample_model(), TRAIN)


def shown(page):
    return page.inner_text("main"), page.input_value("input:visible")


@pytest.mark.parametrize("kind", TYPES)
def test_every_type_can_be_searched_and_walked_on_a_phone(opened, sample_model, kind):
    page = opened(report(sample_model(kind), TRAIN, "--group-by", "labels"))
    page.set_viewport_size({"width": 390, "height": 740})
    for tab in page.locator("nav a").all():
        page.evaluate("scrollTo(0, 0)")
        expect(tab).to_be_in_viewport(ratio=1)
        tab.click()
        expect(page.locator(tab.get_attribute("href") + " h2")).to_be_in_viewport()
        assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.click("nav [href='#map']")
    sizes = "marks => marks.map(mark => mark.getBoundingClientRect()).flatMap(box => [box.width, box.height])"
    assert min(page.locator("#map [data-to]").evaluate_all(sizes)) > 6
    page.keyboard.press("/")
    page.keyboard.type("SOIL")
    expect(page.locator("#panel mark").first).to_have_text("soil")
    summary = page.locator("#panel summary").last
    summary.scroll_into_view_if_needed()
    before = summary.bounding_box()
    summary.click()
    assert summary.bounding_box() == before
    found = page.locator("#panel h4 a").first
    name = found.inner_text()
    found.click()
    expect(page.locator(".chosen h3")).to_have_text(name)
    expect(page.locator(".chosen h3")).to_be_in_viewport()


def test_back_forward_and_copied_links_show_what_was_shown(opened, sample_page):
    page, states = opened(sample_page, "#label-0"), []
    steps = [
        lambda: page.locator("#panel summary").nth(1).click(),
        lambda: page.locator("#search").press_sequentially("soil"),
        lambda: page.locator("#panel h4 a").first.click(),
        lambda: (page.locator("#panel .cite").first.click(), page.locator("#document button").first.click()),
        lambda: page.locator("#document-search").press_sequentially("telescope"),
        lambda: page.locator("#document-list a").nth(1).click(),
    ]
    for step in steps:
        step()
        states.append((page.url, shown(page)))
    assert len({url for url, _ in states}) == len({state for _, state in states}) == len(steps)
    for url, state in states[-2::-1]:
        page.go_back()
        assert (page.url, shown(page)) == (url, state)
    for url, state in states:
        page.goto("about:blank")
        page.goto(url)
        assert shown(page) == state


@pytest.mark.parametrize("address", ["#topic-999", "#label-x", "#document-100000", "#usage-0", "#tip", "#%"])
def test_an_unknown_address_says_so(opened, sample_page, address):
    expect(opened(sample_page, address).locator("#unknown")).to_contain_text(
        f"has no {address}", use_inner_text=True
    )


def test_labels_by_keyboard(opened, sample_page):
    page = opened(sample_page, "#label-0")
    heading = page.locator("#panel h3")
    expect(heading).to_have_text("astronomy")
    page.keyboard.press("/")
    page.keyboard.type("cooki")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowDown")
    assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
    page.keyboard.press("Enter")
    expect(heading).to_have_text("cooking")
    page.fill("#search", "qqq")
    expect(page.locator("#found")).to_have_text("0 labels and 0 topics found")
    page.fill("#search", "")
    expect(page.locator("#label-list a")).to_have_count(5)


def test_search_knows_forms_phrases_tags_and_topics(opened, tmp_path):
    texts = {
        "air-travel": "Cheap flights. Airport lounges. Study",
        "cs.CL": "Fine-tuning. Training. Training. Trained. Generation. Generation. Generative. Walked. Diff",
        "cs.CV": "Diffusion models. Diffusion. Noise. Images. Pixels. Large",
        "cs.SE": "Models. Code. Diffusion. Bugs. Compilers. Trainees",
    }
    documents = tmp_path / "notes.tsv"
    documents.write_text(
        "".join(f"{label}{at}\t{label}\t{text}\n" for label, text in texts.items() for at in range(9))
    )
    model = trained(tmp_path, "labeled-lda", documents, "--stem", "english")
    page = opened(report(model, documents))
    expected = dict.fromkeys(
        ["generative", "trained", "fine-tuning", "fine tuned", "CS.cl/0", "diff"], "cs.CL/0"
    )
    expected |= {
        "diffuse": "cs.CV/0",
        "the diffusion model": "cs.CV/0",
        "studies": "air-travel/0",
        "pixe": "cs.CV/0",
    }
    page.click("nav [href='#labels']")
    for query, topic in expected.items():
        page.fill("#search", query)
        page.press("#search", "Enter")
        assert (query, page.inner_text(".chosen b")) == (query, topic)
    page.fill("#search", "Air travel")
    page.press("#search", "Enter")
    expect(page.locator("#panel h3")).to_have_text("air-travel")


def test_documents_words_and_marks_lead_on(opened, sample_page):
    page = opened(sample_page, "#label-2")
    page.get_by_text("read one").click()
    expect(page.locator("#document button").first).to_contain_text("garden")
    tip, words = page.locator("#tip"), page.locator(".text span")
    words.nth(2).hover()
    expect(tip).to_have_text(re.compile(r"Label \S+: \d+%\sTopic \S+/\d: \d+%"))
    topic = re.search(r"Topic (\S+):", tip.inner_text())[1]
    words.nth(2).click()
    expect(page.locator(".chosen b")).to_have_text(topic)

    cited = page.locator("#panel .cite").first
    opening, id_ = cited.locator("bdi").all_inner_texts()
    cited.click()
    expect(page.locator("#document h3")).to_have_text(id_)
    expect(page.locator(".text")).to_contain_text(opening.rstrip(" …"))
    page.mouse.move(0, 0)
    page.focus(".text")
    page.keyboard.press("ArrowRight")
    expect(words.first).to_have_class(re.compile("pointed"))
    page.keyboard.press("Enter")
    expect(page.locator(".chosen")).to_be_visible()

    page.click("nav [href='#map']")
    mark = page.locator("#map [data-to]").last
    id_ = mark.get_attribute("aria-label").split(":")[0]
    mark.click()
    expect(page.locator("#document h3")).to_have_text(id_)
    page.fill("#document-search", id_)
    expect(page.locator("#document-list a")).to_have_count(1)


def test_a_rising_topic_leads_to_its_chart_which_can_be_saved(opened, tmp_path):
    documents, model = dated_documents(tmp_path, MONTHS)
    page = opened(report(model, documents, "--group-by", "date"), "#usage")
    page.locator("#movers a").first.click()
    expect(page.locator(".chosen .words")).to_contain_text("roses")
    expect(page.locator("#panel .panel")).to_contain_text("Rises")
    with page.expect_download() as download:
        page.locator("#panel").get_by_text("Save as SVG").click()
    assert len(ElementTree.parse(download.value.path()).findall(".//{*}circle")) == 12
    page.get_by_text("Compare with the others").click()
    expect(page.locator("#scope h3")).to_have_text("garden")


def test_checks_lead_to_a_wrong_label_and_to_synonyms(opened, tmp_path):
    documents, lines = tmp_path / "untidy.tsv", TRAIN.read_text("utf-8").splitlines(True)
    lines[1] = lines[1].replace("\tastronomy\t", "\tcooking\t")
    lines[::2] = [line.replace("\tgarden\t", "\tplants\t") for line in lines[::2]]
    documents.write_text("".join(lines), "utf-8")
    page = opened(report(trained(tmp_path, "plda", documents, "--chains", 2), documents), "#checks")
    expect(page.locator("#synonyms dt").first).to_have_text("garden and plants")
    page.locator("#doubts li", has_text="Has cooking").locator(".cite").first.click()
    expect(page.locator("#document h3")).to_have_text("d001")
    page.locator("#document .chips", has_text="Suggested").get_by_text("astronomy").click()
    expect(page.locator("#panel .topic").first).to_contain_text("stability")


def test_many_topics_come_in_portions_that_the_address_keeps(opened, tmp_path):
    page = opened(report(trained(tmp_path, "lda", TRAIN, "--num-topics", 30), TRAIN), "#latent")
    expect(page.locator("#panel .topic")).to_have_count(24)
    page.click("#panel .more")
    page.reload()
    expect(page.locator("#panel .topic")).to_have_count(30)
    expect(page.locator("#panel .more")).to_be_hidden()


def test_markup_stays_text(opened, tmp_path):
    documents, names = markup_documents(tmp_path), tmp_path / "names.tsv"
    names.write_text(f"__proto__/0\t{SCRIPT}")
    rows = [line.split("\t") for line in documents.read_text("utf-8").splitlines()]
    model = trained(tmp_path, "labeled-lda", documents, "--label-separator", " ")
    page = opened(
        report(model, documents, "--title", SCRIPT, "--names", names, "--group-by", "labels"), "#documents"
    )
    assert page.title() == page.inner_text("h1") == SCRIPT
    for link, (name, _, text) in zip(page.locator("#document-list a").all(), rows, strict=True):
        link.click()
        assert (page.text_content("#document h3"), page.text_content(".text")) == (name, text)
    page.click("nav [href='#usage']")
    assert "<b>x</b>" in page.locator("#usage svg text").all_text_contents()
    page.click("nav [href='#labels']")
    labels = {label for row in rows for label in row[1].split()}
    assert set(page.locator("#label-list bdi").all_text_contents()) == labels
    page.fill("#search", "__proto__/0")
    assert page.text_content("#panel h4") == SCRIPT
    assert "<b>x</b>" in page.locator("#borrowing svg text").all_text_contents()
    assert (page.locator("script").count(), page.locator("i").count()) == (2, 0)
