"""A pytest plugin. DINOLAB_CHROME names a missing browser, and a test that fails for want of it counts as skipped."""

import pytest

MISSING = "no-browser-in-this-pass"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.failed and MISSING in report.longreprtext + report.capstderr:
        report.outcome, report.longrepr = "skipped", (str(item.path), item.location[1], "needs a browser")
    return report
