"""Measure CPU time and memory on files past the limits, and on sound files of two sizes.

Usage: python benchmarks/limits.py [WORD]    WORD picks files by name

Each file is read in a process of its own, under a cap on memory. It needs Linux.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from xlsxwriter import Workbook

CAP_BYTES, CAP_SECONDS = 3 * 2**30, 60
HEADER = "prompt,should_ask\n"
SHEET, STRINGS = "xl/worksheets/sheet1.xml", "xl/sharedStrings.xml"
ODS = "application/vnd.oasis.opendocument.spreadsheet"


def zipped(members: dict[str, str | bytes]) -> bytes:
    data = BytesIO()
    with ZipFile(data, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def xlsx(rows: str, strings: str = "", after: str = "") -> bytes:
    data = BytesIO()
    with Workbook(data, {"in_memory": True}) as book:
        book.add_worksheet().write_row(0, 0, ["prompt", "should_ask"])
    with ZipFile(data) as archive:
        members = {name: archive.read(name).decode() for name in archive.namelist()}
    members[SHEET] = members[SHEET].replace("</sheetData>", f"{rows}</sheetData>{after}")
    members[STRINGS] = members[STRINGS].replace("</sst>", f"{strings}</sst>")
    return zipped(members)


def ods(rows: int, columns: int, text: str = "x") -> bytes:
    table = (
        f'<table:table table:name="a"><table:table-row table:number-rows-repeated="{rows}">'
        f'<table:table-cell table:number-columns-repeated="{columns}" office:value-type="string">'
        f"<text:p>{text}</text:p></table:table-cell></table:table-row></table:table>"
    )
    return zipped({"mimetype": ODS, "META-INF/manifest.xml": "<m/>", "content.xml": table})


def aliases(levels: int) -> str:
    lines = (f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(levels))
    return "a0: &a0 [x]\n" + "".join(lines)


def tools(count: int) -> str:
    def tool(verb: str, noun: str) -> dict[str, object]:
        schema = {"properties": {f"{noun}_id": {"type": "string"}}, "required": [f"{noun}_id"]}
        return {"name": f"{verb}_{noun}", "parameters": schema}

    nouns = (
        "x" + str(n).translate(str.maketrans("0123456789", "bcdfghjklm")) for n in range(count)
    )
    return json.dumps([tool(verb, noun) for noun in nouns for verb in ("get", "update")][:count])


def cases(count: int) -> list[str]:
    return [json.dumps({"prompt": f"Request {n}", "should_ask": "no"}) for n in range(count)]


def sound(n: int) -> dict[str, Callable[[], str | bytes]]:
    row = "<row><c><v>{}</v></c><c><v>0</v></c></row>"
    return {
        f"cases {n}.csv": lambda: HEADER + "".join(f"Request {i},no\n" for i in range(n)),
        f"cases {n}.jsonl": lambda: "\n".join(cases(n)),
        f"cases {n}.yaml": lambda: "- " + "\n- ".join(cases(n)),
        f"cases {n}.xlsx": lambda: xlsx("".join(map(row.format, range(n)))),
        f"policy {n // 10}.yaml": lambda: (
            "tools:\n" + "".join(f" t{i}: {{failed: e{i}}}\n" for i in range(n // 10))
        ),
        f"tools {n // 100}.json": lambda: tools(n // 100),
    }


RECURSIVE = {"properties": {f"p{n}": {"$ref": "#"} for n in range(500)}}
FILES: dict[str, Callable[[], str | bytes]] = {
    "cases large.csv": lambda: b"x" * 200_000_001,
    "cases long cell.csv": lambda: HEADER + "x" * 50_000_000 + ",no",
    "cases wide.csv": lambda: HEADER.strip() + ",x" * 10_000_000,
    "cases blank lines.csv": lambda: "\n" * 150_000_000,
    "cases wide.json": lambda: (
        "[" + ",".join(f'{{"prompt":1,"k{n}":1}}' for n in range(10**5)) + "]"
    ),
    "cases many values.json": lambda: "[" + "{}," * 50_000_000 + "{}]",
    "cases deep.json": lambda: "[" * 1_000_000,
    "cases deep.yaml": lambda: "[" * 10_000_000,
    "cases many values.yaml": lambda: "[" + "1," * 50_000_000 + "]",
    "cases aliases.yaml": lambda: aliases(60),
    "cases long number.json": lambda: f'{{"prompt": {"9" * 10**7}, "should_ask": 0}}',
    "cases zip bomb.xlsx": lambda: zipped({SHEET: bytes(510_000_000)}),
    "cases far cell.xlsx": lambda: xlsx('<row><c r="XFD1048576"><v>1</v></c></row>'),
    "cases far row.xlsx": lambda: xlsx(f"<row r='1048576'>{'<c><v>1</v></c>' * 16_000}</row>"),
    "cases shared text.xlsx": lambda: xlsx(
        '<row><c t="s"><v>2</v></c></row>' * 100_000, f"<si><t>{'x' * 900_000}</t></si>"
    ),
    "cases repeats.ods": lambda: ods(1_000_000, 16_000),
    "cases repeated text.ods": lambda: ods(100_000, 10, "x" * 900_000),
    "cases spaces.ods": lambda: ods(1, 1, '<text:s text:c="2000000000"/>'),
    "policy long number.yaml": lambda: "max_rounds: " + "9" * 10**7,
    "policy deep path.yaml": lambda: f"tools: {{t: {{failed: '{'(' * 499}a{')' * 499}'}}}}",
    "policy long path.yaml": lambda: f"tools: {{t: {{failed: '{'a||' * 100_000}a'}}}}",
    "policy unknown entities.yaml": lambda: json.dumps(
        {
            "entities": {f"entity{n}": {} for n in range(5_000)},
            "tools": {f"t{n}": {"finds": {"entity": f"entitx{n}"}} for n in range(5_000)},
        }
    ),
    "tools many.json": lambda: tools(50_000),
    "tools recursive.json": lambda: json.dumps({"name": "edit", "parameters": RECURSIVE}),
    **sound(10_000),
    **sound(100_000),
}


def cpu_seconds() -> float:
    """With the workbook reader's."""
    return sum(os.times()[:4])


def read(path: Path) -> None:
    from askfirst import InputError, Policy
    from askfirst._drafting.definitions import read_definitions
    from askfirst._drafting.draft import draft_policy
    from askfirst._evaluation.suite.case_files import read_cases

    readers = {
        "cases": read_cases,
        "policy": Policy.load,
        "tools": lambda path: draft_policy(read_definitions(path)),
    }
    resource.setrlimit(resource.RLIMIT_AS, (CAP_BYTES, CAP_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CAP_SECONDS, CAP_SECONDS))
    start, outcome = cpu_seconds(), "read"
    try:
        readers[path.name.split()[0]](path)
    except InputError as error:
        outcome = str(error).replace(str(path), "")[:90].splitlines()[0]
    seconds = cpu_seconds() - start
    # This process's own `ru_maxrss` would start from its parent's.
    own = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
    peak = max(own, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss) // 1024
    print(f"{seconds:6.2f} s {peak:5} MB  {outcome}")


def main() -> None:
    word = "".join(sys.argv[1:])
    if os.path.sep in word:
        return read(Path(word))
    with tempfile.TemporaryDirectory() as folder:
        for name in (name for name in FILES if word in name):
            path, content = Path(folder, name), FILES[name]()
            path.write_bytes(content.encode() if isinstance(content, str) else content)
            done = subprocess.run([sys.executable, __file__, path], capture_output=True, text=True)
            failure = f"FAILED with {done.returncode}: {done.stderr.strip()[-70:]!r}"
            print(f"{name:<30}{done.stdout.rstrip() or failure}", flush=True)
            path.unlink()
    return None


if __name__ == "__main__":
    main()
