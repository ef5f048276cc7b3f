"""The `dinolab` command. It parses, calls a workflow and prints."""

import os
import sys
from collections.abc import Sequence

from dinolab.cli.parser import build_parser
from dinolab.errors import BadInput, DinolabError
from dinolab.system import shell


def main(arguments: Sequence[str] | None = None) -> int:
    shell.tolerate_any_encoding()
    parsed = build_parser().parse_args(arguments)
    from dinolab.system.processes import claim_process

    claim_process()
    try:
        from dinolab.cli import commands

        commands.run(parsed)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # Whoever was reading has gone, and Python must not try to tell them at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (DinolabError, OSError) as error:
        # What a user's agent raises comes with a note of where, and they need its traceback.
        if hasattr(error, "__notes__"):
            raise
        print(f"dinolab: {error}", file=sys.stderr)
        return 2 if isinstance(error, BadInput) else 1
    return 0
