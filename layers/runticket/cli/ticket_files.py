"""The files that a command was pointed at, one at a time."""

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from runticket.errors import UsageError
from runticket.intake import MAX_FILE_BYTES, is_system_file


def find(paths: Sequence[Path], state: Path | None = None) -> list[str]:
    """Never enters the state folder. Plain strings, because Path objects are slow and large."""
    if missing := [str(path) for path in paths if not path.exists()]:
        raise UsageError(f"no such file or folder: {', '.join(missing)}")
    shut = (os.path.realpath(state),) if state else ()
    return [file for path in paths for file in (_under(str(path), shut) if path.is_dir() else [str(path)])]


def _under(folder: str, above: tuple[str, ...]) -> Iterator[str]:
    real = os.path.realpath(folder)
    if real in above:
        return
    with os.scandir(folder) as listing:
        entries = sorted((e.path, e.is_dir()) for e in listing if _wanted(e))
    for path, is_folder in entries:
        yield from _under(path, (*above, real)) if is_folder else [path]


def _wanted(entry: os.DirEntry[str]) -> bool:
    if entry.is_dir():
        return not entry.name.startswith(".") and entry.name != "__MACOSX"
    # A broken link is wanted, so that it is reported. A pipe would never end.
    return (entry.is_file() or entry.is_symlink()) and not is_system_file(entry.name)


def name_of(file: str) -> str:
    """A name that is not UTF-8 still has to go into JSON."""
    return os.fsencode(os.path.basename(file)).decode(errors="replace")  # noqa: PTH119


def content(file: str) -> bytes:
    """One byte past the limit is enough for intake to refuse it."""
    with open(file, "rb") as opened:  # noqa: PTH123
        size = os.fstat(opened.fileno()).st_size
        return opened.read() if 0 < size <= MAX_FILE_BYTES else opened.read(MAX_FILE_BYTES + 1)


def with_progress(files: list[str], doing: str) -> Iterator[str]:
    if len(files) < 2 or not sys.stderr.isatty():
        yield from files
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    # Results printed to the same terminal must go above the bar; results sent elsewhere must not go to it.
    console = Console(stderr=True, soft_wrap=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as progress:
        yield from progress.track(files, description=doing)
