"""Making ``python -m monai.bundle run`` speak plainly about a user's mistakes."""

import difflib
import inspect
import re
import sys
from types import TracebackType
from typing import Any

from monai.bundle import DEFAULT_EXP_MGMT_SETTINGS, ConfigParser

from monai_adam.errors import InputError

REFERENCE = re.compile(r"[@%](\w+)")


def start_command() -> None:
    """For a bundle's ``initialize``: end on an ``InputError`` with its one line, and refuse misspelt settings."""
    previous_hook = sys.excepthook

    def explain(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
        if cause := _plain_cause(error):
            print(cause, file=sys.stderr)
        else:
            previous_hook(kind, error, traceback)

    sys.excepthook = explain
    if parser := running_parser():
        refuse_unused_settings(parser.get())
        _refuse_dropped_none(parser.get())


def refuse_unused_settings(config: dict) -> None:
    """MONAI accepts any override. A plain top-level value that nothing refers to is a misspelt one."""
    used = set(REFERENCE.findall(repr(list(config.values()))))
    tracking: Any = DEFAULT_EXP_MGMT_SETTINGS["mlflow"]["configs"]  # what --tracking adds
    for name, value in config.items():
        is_plain = not isinstance(value, dict) and not re.search(r"['\"][$@]", repr(value))
        if is_plain and name not in {*used, *tracking, "bundle_root"}:
            meant = difflib.get_close_matches(name, used & config.keys(), n=1)
            hint = f"did you mean {meant[0]}?" if meant else "the settings are at the top of the config file"
            raise InputError(f"there is no setting named {name}; {hint}")


def _refuse_dropped_none(config: dict) -> None:
    for name in re.findall(r"--(\w+)[ =]None(?!\S)", " ".join(sys.argv)):
        if config.get(name) is not None:
            raise InputError(f"MONAI ignores --{name} None; write --{name} null")


def running_parser() -> ConfigParser | None:
    """The parser that is evaluating this call. A config expression has no other way to see its whole config."""
    frame = inspect.currentframe()
    while frame and not isinstance(frame.f_locals.get("self"), ConfigParser):
        frame = frame.f_back
    return frame.f_locals["self"] if frame else None


def _plain_cause(error: BaseException | None) -> str | None:
    """One line for what the user can mend, however deeply MONAI or a loader's worker has wrapped it."""
    while error:
        if isinstance(error, KeyboardInterrupt):
            return "Stopped. The same command resumes from the last checkpoint."
        if isinstance(error, InputError):
            return f"error: {str(error).rpartition('InputError: ')[2].strip()}"
        error = error.__cause__
    return None
