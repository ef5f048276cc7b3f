"""Spares tests that are about something else the time that browsers and charts take."""

_POOL_USERS = ("workflows.train", "workflows.record", "workflows.evaluate", "api.neat_evaluator")


def share_browsers(monkeypatch, pool):
    """Workflows in this process use the session's pool, and runs write no report."""
    for module in _POOL_USERS:
        monkeypatch.setattr(f"dinolab.{module}.Pool", lambda *_, **__: pool)
    monkeypatch.setattr(pool, "close", lambda: None)
    monkeypatch.setattr(pool, "interrupted", pool.interrupted)
    monkeypatch.setattr("dinolab.runs.report.write_report", lambda *_: None)
