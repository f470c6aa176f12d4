"""A campaign's verdicts as JUnit XML, for continuous integration."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from ...scenarios.campaigns.comparisons import choices_of
from ...sim.saved import replacing
from .words import Json, finding, risks_of, status, undecided_text

if TYPE_CHECKING:
    from ...scenarios import Campaign

_COUNTED = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def write_junit_file(campaign: Campaign) -> Path:
    root = Element("testsuites", name=_legal(campaign.summary["scenario"]))
    root.extend(_suite(campaign.summary["scenario"], case) for case in campaign.summary["cases"])
    _count(root)
    indent(root)
    with replacing(path := campaign.folder / "junit.xml") as file:
        ElementTree(root).write(file, encoding="utf-8", xml_declaration=True)
    return path


def _suite(scenario: str, case: Json) -> Element:
    label = _legal(f"{scenario}: " + ", ".join(f"{name}={value}" for name, value in choices_of(case).items()))
    suite = Element("testsuite", name=label)
    for name, risk in risks_of(case):
        test, text = (
            SubElement(suite, "testcase", classname=label, name=_legal(name)),
            _legal(finding(name, risk)),
        )
        if risk["verdict"] != "passed":
            replays = "\n".join(f"{case['replay']} {run['seed']}" for run in risk["worst"])
            SubElement(test, "failure", message=text, type=risk["verdict"]).text = _legal(replays, "\n")
        elif status(risk) == "not exercised":
            SubElement(test, "skipped", message=text)
        else:
            SubElement(test, "system-out").text = text
    if case["undecided"]:
        test, text = (
            SubElement(suite, "testcase", classname=label, name="undecided runs"),
            _legal(undecided_text(case)),
        )
        reasons = "\n".join(_legal(run["why"]) for run in case["first_undecided"])
        if case["errors"]:
            SubElement(test, "error", message=text).text = reasons
        else:  # they count against each requirement, which is for its own test to judge
            SubElement(test, "system-out").text = reasons
    _count(suite)
    return suite


def _count(element: Element) -> None:
    for attribute, tag in ({"tests": "testcase"} | _COUNTED).items():
        element.set(attribute, str(sum(1 for _ in element.iter(tag))))


def _legal(text: str, kept: str = "") -> str:
    """XML cannot hold control characters, even escaped."""
    return "".join(letter if letter.isprintable() or letter in kept else " " for letter in text)
