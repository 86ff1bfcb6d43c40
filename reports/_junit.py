"""The report as JUnit XML: a suite for each target, and a test for each contract."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ._failures import headline
from ._results import Report, Result
from ._terminal import result_text
from ._text import setting, visible
from ._wording import closing_line

_OUTCOMES = {"fail": "failure", "error": "error", "inconclusive": "error", "not-checked": "skipped"}
_TOTALS = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def junit(report: Report) -> str:
    root = Element("testsuites", name="lastcent")
    suites: dict[str, Element] = {}
    for result in report.results:
        if result.target not in suites:
            suites[result.target] = _suite(root, result.target, report)
        _test(suites[result.target], result)
    if report.verdict != "pass" and not [*root.iter("failure"), *root.iter("error")]:
        # CI must not see green when the run was cut short between two contracts.
        test = SubElement(_suite(root, "run", report), "testcase", name="run")
        SubElement(test, "error", message=closing_line(report))
    for element in (root, *root):
        tests = list(element.iter("testcase"))
        element.set("tests", str(len(tests)))
        element.set("time", f"{sum(float(test.get('time', 0)) for test in tests):.3f}")
        for total, tag in _TOTALS.items():
            element.set(total, str(len(element.findall(f".//{tag}"))))
    # The schema of Jenkins' xUnit plugin, junit-10, allows this total on a suite only.
    del root.attrib["skipped"]
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'


def _suite(root: Element, name: str, report: Report) -> Element:
    suite = SubElement(root, "testsuite", name=visible(name))
    properties = SubElement(suite, "properties")
    facts = [("seed", report.seed), ("interrupted", report.interrupted), *report.versions.items()]
    for key, value in [*facts, *(("warning", warning) for warning in report.warnings)]:
        SubElement(properties, "property", name=visible(key), value=visible(setting(value)))
    return suite


def _test(suite: Element, result: Result) -> None:
    # Readers take what follows the last dot for the class, which would be "py" for a file.
    classname = visible(f"lastcent.{result.target.replace('.', '_')}")
    test = SubElement(suite, "testcase", classname=classname, name=visible(result.contract))
    test.set("time", f"{result.seconds:.3f}")
    detail = SubElement(test, _OUTCOMES.get(result.verdict, "system-out"))
    detail.text = result_text(result)
    if result.verdict != "pass":
        message = result.reason.partition("\n")[0] or "; ".join(map(headline, result.failures))
        detail.attrib.update(message=visible(message), type=result.verdict)
