"""Turns our JavaScript modules into an import map of data URLs, so that a page needs no server and no build step."""

import base64
import functools
import json
import posixpath
import re

from dinolab import assets

_RELATIVE_IMPORT = re.compile(r'(?m)^(import\s[^;"]*)"(\.[^"]+)"[^;]*')


@functools.cache
def _module(name: str) -> tuple[str, list[str]]:
    """A module's URL, and the modules that it imports. A data URL has no folder, so imports get their full names."""
    imported = []

    def full_name(found: re.Match[str]) -> str:
        imported.append(posixpath.normpath(posixpath.join(posixpath.dirname(name), found[2])))
        return f'{found[1]}"{imported[-1]}"'

    source = _RELATIVE_IMPORT.sub(full_name, (assets.ROOT / name).read_text(encoding="utf-8"))
    # Browsers fetch a JSON module as they would data, which our pages may not.
    source = f"export default {source}" if name.endswith(".json") else source
    # This gives stack traces a name in place of the URL.
    source += f"//# sourceURL={name}"
    return f"data:text/javascript;base64,{base64.b64encode(source.encode()).decode()}", imported


def import_map(entry: str) -> str:
    """For a module, such as `js_patches/sim/flock.js`, and all that it needs."""
    urls: dict[str, str] = {}
    waiting = [entry]
    while waiting:
        if (name := waiting.pop()) not in urls:
            urls[name], imported = _module(name)
            waiting += imported
    return json.dumps({"imports": urls})
