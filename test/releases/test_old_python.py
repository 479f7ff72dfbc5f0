"""Each release's Python tests, on today's package."""

from xml.etree import ElementTree


def test_only_the_known_tests_fail(release, python, tmp_path):
    report = tmp_path / "report.xml"
    result = python("-m", "pytest", "python/tests", "--quiet", f"--junitxml={report}")
    log = result.stdout[-5000:] + result.stderr[-2000:]
    assert report.exists(), log
    cases = list(ElementTree.parse(report).iter("testcase"))
    assert len(cases) == release.python_test_count, log

    messages = {
        f"{case.get('classname').split('.')[-1]}.{case.get('name')}": outcome.get("message")
        for case in cases
        for outcome in case
        if outcome.tag in ("failure", "error", "skipped")
    }
    assert messages == {known.test: known.message for known in release.known_failures}, log
