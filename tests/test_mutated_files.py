"""Damaged tables and projects give a result or an InputError: never a crash or a hang.

`MUTATIONS=5000 make test ARGS=tests/test_mutated_files.py` is the long run; `FIRST_SEED` moves it.
"""

import faulthandler
import gzip
import io
import json
import os
import random
import re
import sys
import traceback
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import polars as pl
import pyreadstat
import pytest

from clusterapp.errors import InputError
from clusterapp.project.export.tables import export_run
from clusterapp.project.project import Project
from clusterapp.project.runs import Settings, execute
from clusterapp.project.storage.files import open_project, save_project
from clusterapp.project.summary import summarize
from clusterapp.tables.choosing import choose_preparation
from clusterapp.tables.prepared import prepare
from clusterapp.tables.reading.opening import read_batches, read_pasted, read_table
from clusterapp.tables.writing.formats import write_table

MUTATIONS = int(os.environ.get("MUTATIONS", 60))
FIRST_SEED = int(os.environ.get("FIRST_SEED", 0))
HANG_SECONDS = 120

ROWS = [["имя", "x", "y", "kind"]] + [
    [f'ряд "{i}"', f"{i % 3 * 7}.{i}", str(i * i % 17), "abc"[i % 3]] for i in range(24)
]
ARFF = """% a comment
@relation r
@attribute 'the name' string
@attribute x numeric
@attribute day date "dd/MM/yyyy"
@attribute kind {a, 'b c'}
@data
""" + "".join(f"'row {i}',{i}.5,{i + 1:02}/01/2020,a\n?,{i},?,'b c'\n" for i in range(6))
SCRAPS = [
    *(bytes([byte]) for byte in b"\0\r\n\t \"',;|.-=#<>&/\xff\x80\x7f"),
    *(b"\xef\xbb\xbf", b"\xff\xfe", b"\xff\xff\xff\x7f", b"\r\n\r\n", b"sep=;\n", b"," * 40),
    *(b"1e999", b"-1", b"nan", b"1e308", b"9" * 30, b"1,234", b"$5", b"Total", b"^.*$", b"*"),
]
FIGURES = [b"0", b"-1", b"1", b"99", b"16384", b"1048576", b"4294967295", b"1e308", b"", b"1.5"]


def mutate(content, chance):
    data = bytearray(content)
    for _ in range(chance.choice([1, 1, 2, 4, 12])):
        at = chance.randrange(len(data) + 1)
        end = at + chance.choice([1, 1, 4, 30, 300])
        match chance.randrange(12):
            case 0 | 1 | 2:
                data[at : at + 1] = chance.randbytes(1)
            case 3 | 4:
                data[at:at] = chance.choice(SCRAPS)
            case 5 | 6:
                scrap = chance.choice(SCRAPS)
                data[at : at + len(scrap)] = scrap
            case 7:
                del data[at : end if chance.random() < 0.7 else None]
            case 8:
                data[at:at] = data[at:end] * chance.choice([1, 2, 50])
            case _:
                if found := re.search(rb"[0-9]+", bytes(data[at:])):
                    data[at + found.start() : at + found.end()] = chance.choice(FIGURES)
    return bytes(data)


def overwrite(content, chance):
    """A binary format gets past its first check only if nothing in it has moved."""
    if chance.random() < 0.1:
        return mutate(content, chance)
    data = bytearray(content)
    for _ in range(chance.choice([1, 1, 2, 5])):
        scrap = chance.choice([chance.randbytes(1), chance.choice(SCRAPS)[:4]])
        at = chance.randrange(len(data) - len(scrap) + 1)
        data[at : at + len(scrap)] = scrap
    return bytes(data)


def zipped(members):
    with ZipFile(packed := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def mutate_zip(content, chance):
    """Mostly inside a member, with its checksum made right again."""
    if chance.random() < 0.15:
        return overwrite(content, chance)
    with ZipFile(io.BytesIO(content)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    main = [name for name in members if re.search(r"sheet1|content|json|parquet", name)]
    name = chance.choice(chance.choice([main, list(members)]))
    if chance.random() < 0.05:
        del members[name]
    elif chance.random() < 0.1:
        members[name] = chance.choice(list(members.values()))
    else:
        change = overwrite if name.endswith((".npy", ".parquet")) else mutate
        members[name] = change(members[name], chance)
    return zipped(members)


def mutate_gzip(content, chance):
    if chance.random() < 0.5:
        return mutate(content, chance)
    return gzip.compress(mutate(gzip.decompress(content), chance), mtime=0)


def ods():
    def cell(text):
        kind = f'float" office:value="{text}' if text[0].isdigit() else "string"
        tag = f'table:table-cell table:number-columns-repeated="1" office:value-type="{kind}"'
        return f"<{tag}><text:p>{text}</text:p></table:table-cell>"

    tag = 'table:table-row table:number-rows-repeated="1"'
    rows = "".join(f"<{tag}>{''.join(map(cell, row))}</table:table-row>" for row in ROWS)
    sheet = f'<table:table table:name="a">{rows}</table:table>'
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f"<office:spreadsheet>{sheet}</office:spreadsheet>",
        }
    )


def write_labelled(table, path):
    typed = table.cells.cast({"x": pl.Float64, "y": pl.Int32}).rename({"имя": "name"})
    typed = typed.with_columns(day=pl.col("y").cast(pl.Date), odd=pl.col("y") % 2)
    labels = {"variable_value_labels": {"odd": {0: "no", 1: "yes"}}}
    if path.suffix == ".dta":
        pyreadstat.write_dta(typed, path, **labels)
    else:
        packing = {"compress" if path.suffix == ".zsav" else "row_compress": True}
        pyreadstat.write_sav(typed, path, missing_ranges={"y": [16]}, **labels, **packing)


def sound_file(path):
    table = read_pasted("\n".join(map("\t".join, ROWS)))
    if path.name == "russian.csv":
        lines = ["Отчёт за год", *(";".join(row).replace(".", ",") for row in ROWS)]
        return "\r\n".join(lines).encode("cp1251")
    if path.name == "unicode.txt":
        return "\n".join(map("\t".join, ROWS)).encode("utf-16")
    if path.suffix == ".ods":
        return ods()
    if path.suffix == ".xls":
        return (Path(__file__).parent / "tables" / "survey.xls").read_bytes()
    if path.suffix == ".zip":
        return zipped({"__MACOSX/._a.csv": "", "a.csv": "\n".join(map("\t".join, ROWS))})
    if path.suffix == ".arff":
        return ARFF.encode()
    if path.name == "ordered.parquet":
        return (Path(__file__).parent / "tables" / path.name).read_bytes()
    if path.name == "units.csv":
        rows = (f"{i}.5 kg,{i}h {i}m,0:{i:02}:30,{i} p,{i}.1*" for i in range(24))
        return "\n".join(["a,b,c,d,e", *rows]).encode()
    if path.suffix in (".sav", ".zsav", ".dta"):
        write_labelled(table, path)
    elif path.suffix == ".parquet":
        typed = table.cells.cast({"x": pl.Float64, "y": pl.Int32, "kind": pl.Categorical})
        typed.with_columns(day=pl.col("y").cast(pl.Date)).write_parquet(path, row_group_size=16)
    elif path.suffix == ".clusterapp":
        plain, known = (choose_preparation(table, target=name) for name in (None, "kind"))
        runs = tuple(
            execute(prepare(table, preparation), Settings.of(algorithm, {}))
            for preparation, algorithm in ((plain, "forel"), (known, "knn"))
        )
        save_project(Project(table, known, runs[1].settings, runs, 1), path)
    else:
        write_table(path, table)
    return path.read_bytes()


def use_table(path):
    table = read_table(path)
    write_table(path.with_name("out.csv"), table)
    prepare(table, choose_preparation(table))
    if table.source.format not in ("workbook", "spss", "stata"):
        list(read_batches(path))


def use_project(path):
    project = open_project(path)
    for run in project.runs:
        json.dumps(summarize(run))
        export_run(run, path.with_name("out.csv"))
    save_project(project, path.with_name("again.clusterapp"))


@pytest.mark.parametrize(
    ("name", "change", "share"),
    [
        ("plain.csv", mutate, 1),
        ("russian.csv", mutate, 1),
        ("unicode.txt", overwrite, 0.5),
        ("packed.csv.gz", mutate_gzip, 0.5),
        ("typed.parquet", overwrite, 1),
        ("saved.clusterapp", mutate_zip, 1),
        ("ordered.parquet", overwrite, 1),
        ("units.csv", mutate, 0.5),
        ("weka.arff", mutate, 1),
        ("packed.zip", overwrite, 1),
        # Each of these starts a process.
        ("book.xlsx", mutate_zip, 0.08),
        ("book.ods", mutate_zip, 0.08),
        ("book.xls", overwrite, 0.08),
        ("survey.sav", overwrite, 0.08),
        ("survey.zsav", overwrite, 0.04),
        ("survey.dta", overwrite, 0.08),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mutated_file_gives_a_result_or_a_clear_error(tmp_path, name, change, share):
    path = tmp_path / name
    use = use_project if path.suffix == ".clusterapp" else use_table
    path.write_bytes(sound := sound_file(path))
    use(path)
    faults = {}
    for seed in range(FIRST_SEED, FIRST_SEED + round(MUTATIONS * share)):
        path.write_bytes(change(sound, random.Random(seed)))
        # After a crash or a hang, the file at fault is still in the test's folder.
        faulthandler.dump_traceback_later(HANG_SECONDS, exit=True, file=sys.__stderr__)
        try:
            use(path)
        except InputError as error:
            assert "\n" not in str(error), f"seed {seed}"
        except (Exception, pl.exceptions.PanicException) as error:
            place = traceback.extract_tb(error.__traceback__)
            ours = [frame for frame in place if "clusterapp" in Path(frame.filename).parts][-1:]
            faults.setdefault(str(ours), f"seed {seed}: {error!r:.200}")
        finally:
            faulthandler.cancel_dump_traceback_later()
    assert not faults, json.dumps(faults, indent=1)
