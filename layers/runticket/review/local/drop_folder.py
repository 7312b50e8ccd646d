"""The watched inbox. A file leaves it only once the ledger has a durable copy of those very bytes."""

import os
import signal
import stat
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from time import monotonic
from typing import BinaryIO, NamedTuple

from runticket.errors import RunticketError
from runticket.intake import MAX_FILE_BYTES, is_system_file

INBOX = "inbox"
TOO_LARGE = "too-large"
# A file counts as copied once it has lain unchanged this long.
SETTLE_SECONDS = 3.0
# Many programs make an empty file first, and fill it much later.
_EMPTY_FACTOR = 3
_UNFINISHED = (".crdownload", ".download", ".filepart", ".opdownload", ".part", ".partial", ".tmp", ".temp")


class Stamp(NamedTuple):
    """It changes whenever the file does."""

    size: int
    modified: int
    changed: int
    inode: int


def stamp_of(found: os.stat_result) -> Stamp:
    return Stamp(found.st_size, found.st_mtime_ns, found.st_ctime_ns, found.st_ino)


class DropFolder:
    def __init__(
        self, state: Path, receive: Callable[[bytes, str], None], settle: float = SETTLE_SECONDS
    ) -> None:
        self.folder = state / INBOX
        self.folder.mkdir(exist_ok=True)
        # Files that could not be taken or removed, and why.
        self.stuck: dict[str, str] = {}
        self._aside = state / TOO_LARGE
        self._receive = receive
        self._settle = settle
        self._seen: dict[Path, tuple[Stamp, float]] = {}
        # A file that cannot be removed must not be handed in over and over.
        self._taken: dict[Path, Stamp] = {}

    def scan(self, carry_on: Callable[[], bool] = lambda: True) -> None:
        self.folder.mkdir(exist_ok=True)
        seen = {}
        stuck: dict[str, str] = {}
        for path in self._files(stuck):
            if not carry_on():
                return
            try:
                found = path.stat()
                if not stat.S_ISREG(found.st_mode):
                    continue
                stamp, since = self._seen.get(path, (None, 0.0))
                seen[path] = (stamp_of(found), since if stamp == stamp_of(found) else monotonic())
                wait = self._settle * (1 if found.st_size else _EMPTY_FACTOR)
                if stamp == stamp_of(found) and monotonic() - since >= wait:
                    # If this fails it waits again, or a large file would keep taking a full disk's last room.
                    seen[path] = (stamp, monotonic())
                    self._take(path, stamp)
                elif cause := self.stuck.get(self._name(path)):
                    stuck[self._name(path)] = cause
            except (OSError, RunticketError) as error:
                if os.path.lexists(path):
                    stuck[self._name(path)] = getattr(error, "strerror", None) or str(error)
        self._seen, self.stuck = seen, stuck
        self._taken = {path: stamp for path, stamp in self._taken.items() if path in seen}

    def _files(self, stuck: dict[str, str]) -> Iterator[Path]:
        """A link to a folder is not followed, since taking a file removes it."""

        def unlisted(error: OSError) -> None:
            stuck[self._name(Path(error.filename))] = error.strerror or str(error)

        for folder, folders, names in os.walk(self.folder, onerror=unlisted):
            folders[:] = sorted(name for name in folders if _wanted(name) and name != "__MACOSX")
            # Firefox holds a download's name with an empty file while NAME.part grows.
            coming = {name.rpartition(".")[0] for name in names if name.lower().endswith(_UNFINISHED)}
            for path in (Path(folder, name) for name in sorted(names) if _wanted(name)):
                if path.name not in coming or _has_content(path):
                    yield path

    def _take(self, path: Path, stamp: Stamp) -> None:
        if self._taken.get(path) != stamp:
            with path.open("rb") as file:
                if _open_for_writing(file):
                    return
                data = file.read(min(stamp.size, MAX_FILE_BYTES) + 1)
            if stamp_of(path.stat()) != stamp:
                return
            self._receive(data, self._name(path))
            self._taken[path] = stamp
        if stamp_of(path.stat()) != stamp:
            return
        if stamp.size > MAX_FILE_BYTES:
            # The ledger has a doubt about it, but no copy of it.
            place = self._aside / f"{stamp.changed}-{stamp.inode}"
            place.mkdir(parents=True, exist_ok=True)
            path.rename(place / path.name)
        else:
            path.unlink()

    def _name(self, path: Path) -> str:
        return os.fsencode(path.relative_to(self.folder).as_posix()).decode(errors="replace")


def _wanted(name: str) -> bool:
    return not (name.startswith(".") or name.lower().endswith(_UNFINISHED) or is_system_file(name))


def _has_content(path: Path) -> bool:
    try:
        return path.stat().st_size > 0
    except OSError:
        return False


def _open_for_writing(file: BinaryIO) -> bool:
    """Linux refuses a read lease on a file that some program still writes, however long it pauses."""
    if sys.platform != "linux":
        return False
    import fcntl

    try:
        # Breaking a lease sends a signal, and the usual one would end this process.
        fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
        fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_UNLCK)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
