"""Trains experiments on several seeds, and sets their results side by side with those of policies and agents."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from dinolab import files
from dinolab.browser.chrome.options import BrowserOptions
from dinolab.errors import BadInput, DinolabError
from dinolab.workflows.compare import page, spreadsheets
from dinolab.workflows.compare.plan import Comparing, plan
from dinolab.workflows.compare.rows import row, unranked
from dinolab.workflows.compare.scheduling import carry_out

__all__ = ["Comparing", "compare"]

_log = logging.getLogger("dinolab")


def compare(names: Sequence[Any], own: Comparing, out: Path, options: BrowserOptions) -> dict[str, Any]:
    """A row in which a run failed is left out, and listed under `failed`."""
    if out.exists() and not out.is_dir():
        raise BadInput(f"--out {out} is a file. Name a directory.")
    files.require_replaceable(report := out / "comparison.html")
    sheets = {name: out / f"{name}.csv" for name in spreadsheets.SHEETS}
    for path in sheets.values():
        files.require_replaceable(path, spreadsheets.START)
    entries = plan(names, own, out)
    outcomes = carry_out(entries, own.trial, options)
    finished, failed = [], []
    for entry, results in zip(entries, outcomes, strict=True):
        if errors := [each for each in results if isinstance(each, DinolabError)]:
            failed.append((entry.label, errors[0]))
        else:
            finished.append((entry, [each for each in results if isinstance(each, dict)]))
    if not finished:
        raise failed[0][1]
    for label, error in failed:
        _log.warning("%s is left out. %s", label, error)
    rows = [row(*each) for each in finished]
    result = {
        "rows": rows,
        "unranked": unranked(rows),
        "failed": [{"label": label, "error": str(error)} for label, error in failed],
    }
    out.mkdir(parents=True, exist_ok=True)
    for name, path in sheets.items():
        spreadsheets.write(path, name, finished, list(own.sweep))
    files.write_text(report, page.html(result, finished, own))
    return result | {"report": str(report)} | {f"{name}_csv": str(path) for name, path in sheets.items()}
