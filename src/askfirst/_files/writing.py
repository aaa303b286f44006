"""Writing a file whole or not at all."""

import errno
import os
import secrets
import shutil
from pathlib import Path


def write_whole(path: Path, data: bytes, *, replace: bool) -> None:
    """If this raises `OSError`, what was at `path` is as it was, unless it cannot be renamed over.

    Without `replace`, a file that is already there raises `FileExistsError`.
    """
    target = Path(os.path.realpath(path)) if replace else path
    replacing = replace and path.exists()
    if replacing and not _can_be_swapped(target):
        path.write_bytes(data)
        return
    if replacing and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    draft = target.with_name(f".askfirst-{secrets.token_hex(8)}")
    try:
        with draft.open("xb") as file:
            if replacing:
                shutil.copymode(target, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if not replace:
            target.touch(exist_ok=False)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _can_be_swapped(file: Path) -> bool:
    """Not so a pipe, a device, a file mounted into a container, or one in a read-only folder."""
    return file.is_file() and not os.path.ismount(file) and os.access(file.parent, os.W_OK)
