"""Says whether an answer is right, by running it."""

import inspect
import re
import signal
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import Any

DATABASE = Path(__file__).resolve().parents[2] / "public" / "bakery.sqlite"
CPU_SECONDS = 0.2


def rows_of(query: str) -> list[tuple[Any, ...]]:
    """A query's result on the sample database, which is opened read-only."""
    with closing(sqlite3.connect(f"{DATABASE.as_uri()}?mode=ro", uri=True)) as database:
        return database.execute(query).fetchall()


def is_right(task: dict[str, str], answer: str) -> bool:
    """Runs the first fenced code of `answer` against a line of the held-out file. Any error makes it wrong."""
    code = re.search(r"```\w+\n(.*?)```", answer, re.DOTALL)
    if not code:
        return False
    signal.signal(signal.SIGVTALRM, _give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS)
    try:
        return _passes(code[1], task["test"]) if task["task"] == "python" else _matches(code[1], task["gold"])
    except Exception:
        return False
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def _passes(code: str, test: str) -> bool:
    scope: dict[str, Any] = {}
    exec(code, scope)
    exec(test, {"candidate": [value for value in scope.values() if inspect.isfunction(value)][-1]})
    return True


def _matches(query: str, gold: str) -> bool:
    compared = list if "ORDER BY" in gold else Counter
    return compared(rows_of(query)) == compared(rows_of(gold))


def _give_up(*_: object) -> None:
    raise TimeoutError
