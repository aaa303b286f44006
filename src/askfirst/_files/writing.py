"""Writing a file whole or not at all."""

import errno
import os
import secrets
import shutil
from pathlib import Path


def write_whole(path: Path, data: bytes, *, replace: bool) -> None:
    """If this raises `OSError`, what was at `path` is as it was.

    Without `replace`, a file that is already there raises `FileExistsError`.
    """
    target = Path(os.path.realpath(path)) if replace else path
    replacing = replace and path.exists()
    if replacing and not target.is_file():  # A pipe or a device has nothing to lose.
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
