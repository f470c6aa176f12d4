"""The reports of campaigns and searches: their words, their XML, and their pages in a browser."""

import re
from functools import cache
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from offing.reports import write_campaign_report, write_falsification_report, write_junit
from offing.reports.campaign.words import finding, probability
from offing.scenarios import campaign, falsify
from offing.scenarios.campaigns.estimates import clopper_pearson

HOSTILE = "</script><script>window.broken=1</script> =$x^$ 雾 ../up"
FAULTY = """
from offing.agents import Agent, Order

class Faulty(Agent):
    name = "faulty"

    def act(self, view):
        if view.readings.latest("visibility")[0] < 3000:
            raise ValueError("<b>rudder</b> \\x1b[31m jammed")
        return Order()
"""
RULES = {"vessels.0.depart.when": ["visibility >= 100 m", "visibility >= 1 km", "visibility >= 50 km"]}
SEASON = {"between": ["2023-11-01", "2024-02-28"], "zone": "Europe/Amsterdam"}
HOSTILE_KEYS = {"name": repr(HOSTILE), "requirements": {HOSTILE: {"always": "visibility >= 2 nmi"}}}
MANY = {f"calm-{number}": {"always": "wind < 99 kn"} for number in range(7)}
MANY["grounding or collision"] = {"always": "visibility > 1 km and speed < 99 kn"}
ALLOWANCES = {"requirements.grounding or collision.allowed_probability": ["100%", "1%"]}

CAMPAIGNS = {
    "single": ("storm-field", 3000, {}),
    "one run": ("known-storm", 1, {}),
    "forecasts": (
        "storm-field",
        100,
        {"agents": ["follow-route", "ppo"], "forecasters": ["none", "nwp", "oracle"]},
    ),
    "go or no-go": ("fog-departure", 300, {"sweeps": RULES, "overrides": {"start": SEASON}, "format": "csv"}),
    "traffic": ("fog-traffic", 500, {"sweeps": {"vessels.0.speed": ["8 kn", "12 kn"]}}),
    "rare": (
        "storm-field",
        2000,
        {
            "rare": "keeps-visibility",
            "overrides": {"requirements.keeps-visibility.always": "visibility > 100 m"},
        },
    ),
    "odd names": ("fog-traffic", 200, {"sweeps": ALLOWANCES, "overrides": {"requirements": MANY}}),
    "hostile": ("storm-field", 40, {"agents": ["faulty", "follow-route"], "overrides": HOSTILE_KEYS}),
}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    (plugin := tmp_path_factory.mktemp("plugin") / "faulty.py").write_text(FAULTY)

    @cache
    def make(name):
        out = tmp_path_factory.mktemp("campaign")
        if name == "search":
            found = falsify("storm-field", 200, keep=1, overrides=HOSTILE_KEYS, out=out)
            return found, write_falsification_report(found)
        source, runs, options = CAMPAIGNS[name]
        done = campaign(source, runs, workers=1, out=out, plugins=[plugin], **options)
        return done, write_campaign_report(done, worst=2)

    return make


@pytest.fixture
def visit(browser, made):
    tab = browser.new_page(viewport={"width": 360, "height": 900})
    yield lambda name: tab.goto(made(name)[1].as_uri()) and tab
    tab.close()


@pytest.mark.parametrize("name", [*CAMPAIGNS, "search"])
def test_every_page_fits_a_phone_and_a_sheet_of_paper_and_its_links_lead_somewhere(visit, made, name):
    tab, page = visit(name), made(name)[1]
    assert tab.evaluate("[...document.images].every(image => image.naturalWidth > 0) && !window.broken")
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360
    assert not re.search(r"\b(nan|None|inf)\b(?! is allowed)", tab.locator("body").inner_text())
    assert tab.eval_on_selector_all(
        "section", "all => all.every(one => one.scrollHeight <= one.clientHeight + 1)"
    )
    links = tab.eval_on_selector_all("a", "links => links.map(link => link.getAttribute('href'))")
    assert all((page.parent / link).is_file() for link in links) and (links or name == "one run")
    tab.set_viewport_size({"width": 718, "height": 900})  # A4, less its margins
    tab.emulate_media(media="print")
    assert tab.evaluate("document.documentElement.scrollWidth") <= 718 and tab.pdf().startswith(b"%PDF")


def test_verdicts_come_first_in_words_that_agree_with_the_summary(visit, made):
    tab, done = visit("forecasts"), made("forecasts")[0]
    order = tab.eval_on_selector_all("section", "sections => sections.map(section => section.id)")
    assert order == ["verdicts", "comparisons", "figures", "map", "causes", "worst", "limits", "repeat"]
    violations = done.summary["cases"][0]["requirements"]["keeps-visibility"]["violations"]
    assert (
        f"violated in {violations} of 100 simulated voyages" in tab.locator("blockquote").first.inner_text()
    )
    assert "Share of the gap closed" in tab.locator("#comparisons").inner_text()
    assert "derived from the truth" in tab.locator("#limits").inner_text()


def test_a_failure_leads_the_findings_however_many_requirements_pass(visit):
    first, second = visit("odd names").locator("blockquote").all_inner_texts()[:2]
    assert "above the allowed 1%" in first and "within the allowed 100%" in second


def test_a_go_no_go_study_has_its_plots_and_a_record_is_owned_up_to(visit):
    titles = visit("go or no-go").eval_on_selector_all("img", "images => images.map(image => image.alt)")
    wanted = (
        "sails-in-sight against cancellations",
        "sails-in-sight against delay",
        "Voyages cancelled, by month",
    )
    assert {*wanted, "Violation of sails-in-sight, by hour"} <= set(titles)
    assert "come from resampling" in visit("traffic").locator("#verdicts").inner_text()


def test_a_worst_voyages_report_is_of_that_voyage(visit, made):
    worst = made("single")[0].runs.nsmallest(1, "margin.keeps-visibility")["seed"].item()
    tab = visit("single")
    tab.locator("#worst a").first.click()
    assert f"seed {worst}:" in tab.title()


def test_junit_has_each_verdict_and_keeps_text_as_text(made):
    done = made("hostile")[0]
    root = ElementTree.parse(write_junit(done)).getroot()
    faulty, sound = root
    assert [root.get(key) for key in ("name", "tests", "failures", "errors")] == [HOSTILE, "5", "3", "1"]
    assert "<b>rudder</b>" in faulty.find("testcase/error").text
    assert [(test.get("name"), test[0].tag) for test in sound] == [
        (HOSTILE, "failure"),
        ("grounding or collision", "system-out"),
    ]


@given(st.integers(1, 10**9).flatmap(lambda runs: st.tuples(st.integers(0, min(runs, 2000)), st.just(runs))))
def test_a_printed_interval_holds_the_exact_one_and_little_more(counts):
    value, low, high = exact = clopper_pearson(*counts)
    texts = probability(exact.named("probability"))
    shown = [
        float(text.rstrip("%")) / (100 if "%" in text else 1) for text in (texts[0], *texts[1].split(" to "))
    ]
    assert shown[1] <= low * (1 + 1e-6) and shown[2] >= high * (1 - 1e-6)
    assert shown[0] == pytest.approx(value, rel=0.06) and shown[2] - shown[1] <= 1.55 * (high - low)


def test_no_violation_is_quoted_as_a_bound():
    risk = clopper_pearson(0, 1000).named("probability") | {
        "violations": 0,
        "steered_violations": 0,
        "undecided": 0,
        "runs": 1000,
    }
    risk |= {"text": "always wind < 34 kn", "allowed": 0.001, "verdict": "not shown", "runs_needed": 3700}
    assert finding("calm", risk) == (
        "calm (always wind < 34 kn) was violated in none of 1,000 simulated voyages: with 95% confidence, "
        "the probability is at most 0.37%. That does not show it to be within the allowed 0.1%. "
        "At this rate, about 3,700 runs would show it."
    )
