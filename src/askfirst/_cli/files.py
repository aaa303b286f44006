"""Writing the files that flags name."""

from pathlib import Path

from askfirst._errors import InputError
from askfirst._files.writing import write_whole

STDOUT = Path("-")
_SUFFIXES = {
    "--markdown": (".md", ".markdown", ".txt"),
    "--html": (".html", ".htm"),
    "--junit": (".xml",),
    "--csv": (),
}


def check_files(files: dict[str, Path | None], *, as_json: bool) -> None:
    """By flag. Before a long run, so that it does not end at a file that it cannot write."""
    given = {flag: file for flag, file in files.items() if file}
    printing = ["--json"] * as_json + [f"`{flag} -`" for flag in given if given[flag] == STDOUT]
    if len(printing) > 1:
        first, second = printing[:2]
        raise InputError(f"{first} and {second} both print. Give {second.split()[0][1:]} a file.")
    taken = set()
    for flag, file in given.items():
        if file == STDOUT:
            continue
        if file.is_dir() or not file.parent.is_dir():
            raise InputError(f"{flag} cannot write {file}. Name a file in a folder that exists.")
        if file.resolve() in taken or (file.is_file() and not _is_an_output(flag, file)):
            raise InputError(f"{flag} would replace {file}. Name another file.")
        taken.add(file.resolve())


def _is_an_output(flag: str, file: Path) -> bool:
    """A slip in a name must not cost somebody their cases."""
    if file.suffix.lower() in _SUFFIXES[flag] or not file.stat().st_size:
        return True
    if flag != "--csv":
        return False
    from askfirst._render.export import HEADING

    with file.open("rb") as opened:
        return opened.read(len(HEADING.encode())) == HEADING.encode()


def write(file: Path, text: str) -> None:
    if file == STDOUT:
        print(text, end="")
        return
    try:
        write_whole(file, text.encode(), replace=True)
    except OSError as error:
        raise InputError(f"{file} cannot be written: {error.strerror}. Name another.") from None
