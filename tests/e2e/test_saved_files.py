"""Workbooks, R's own tables and scripts from other editors, and the limits of what ferry reads."""
import datetime
import zipfile

import openpyxl
import pytest

MIB = 1 << 20
ROWS = [{"id": "007", "site": "Lévis, QC", "rate": "0.1"}, {"id": "010", "site": "Oka", "rate": "2"}]
FRAME = 'cases <- data.frame(id = c("007", "010"), site = c("Lévis, QC", "Oka"), rate = c(0.1, 2)); '


def workbook(ferry, change=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if change:
        change(book.worksheets[-1])
    book.save(ferry.work / "t.xlsx")
    return "t.xlsx"


def params(ferry, table, *options):
    ferry.run("--table", table, *options, "--", "true")
    return ferry.column("params")


def refusal(ferry, *args):
    return ferry("run", *args, "--", "true", code=2).err


@pytest.mark.parametrize("call", [
    'write.csv(cases, "t")', 'write.csv2(cases, "t")', 'write.table(cases, "t")',
    'write.table(cases, "t", sep = "\\t", quote = FALSE)', 'write.table(cases, "t", row.names = FALSE)',
    'write.csv(cases, "t", fileEncoding = "CP1252", eol = "\\r\\n")',
    'openxlsx::write.xlsx(cases, "t", rowNames = TRUE, startRow = 3, startCol = 2)',
])
def test_a_table_that_r_wrote(ferry, call):
    ferry.shell("Rscript", "-e", FRAME + call)
    assert params(ferry, "t") == ROWS


def test_a_sheets_values_are_what_was_typed(ferry):
    def pad(sheet):
        sheet["A4"].number_format = "000"

    row = [7, datetime.date(2024, 3, 1), datetime.time(6, 30), True, 0.1 + 0.2, None, "a\nb"]
    table = workbook(ferry, pad, Cases=[["Spring cases"], [], list("abcdefg"), row])
    assert list(params(ferry, table)[0].values()) == [
        "007", "2024-03-01", "06:30:00", "TRUE", "0.3", "", "a\nb"]


def test_the_first_sheet_with_a_table_is_read_unless_another_is_named(ferry):
    table = workbook(ferry, About=[["What this is"], ["Made for the pilot"]], Pilot=[["n"], [1]],
                     Full=[["n"], [2]])
    assert "'Pilot' is read" in ferry("run", "--table", table, "--", "true").err
    assert ferry.column("params") == [{"n": "1"}]
    assert params(ferry, "t.xlsx:full") == [{"n": "2"}]
    assert "'About', 'Pilot', 'Full'" in refusal(ferry, "--table", "t.xlsx:Final")


def test_what_a_sheet_does_not_show_is_not_guessed(ferry):
    rows = [["a", "b"], ["x", 1], [None, 2]]
    assert "merged" in refusal(ferry, "--table", workbook(ferry, lambda s: s.merge_cells("A2:A3"), S=rows))
    assert "formula" in refusal(ferry, "--table", workbook(ferry, S=[["a", "b"], [1, "=A2*2"]]))
    whole = (ferry.work / "t.xlsx").read_bytes()
    assert "cut short" in refusal(ferry, "--table", ferry.write("half.xlsx", whole[:2000]))
    assert ".xls" in refusal(ferry, "--table", ferry.write("old", b"\xd0\xcf\x11\xe0" + bytes(600)))
    ferry.assert_no_run()


def test_a_decimal_comma_that_could_be_a_list_is_left_to_the_user(ferry):
    table = ferry.write("t.tsv", "a\tb\n1,5\tx\n")
    assert "--decimal comma" in ferry("run", "--table", table, "--", "true").err
    assert params(ferry, table, "--decimal", "comma") == [{"a": "1.5", "b": "x"}]
    assert "comma, point" in refusal(ferry, "--table", table, "--decimal", ",")


SCRIPT = '#!/bin/bash\n#SBATCH --array=3-4\nif true; then\n  echo "é $SLURM_ARRAY_TASK_ID"\nfi\n'
SAVED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_shell_script_runs_however_it_was_saved(ferry, form):
    ferry.run(ferry.write("job.sh", SAVED[form](SCRIPT)))
    ferry.run(ferry.write("plain.sh", SAVED[form](SCRIPT.replace("#SBATCH", "# no"))))
    logs = [ferry("logs", run) for run in (1, 2)]
    assert [(log.out, log.err) for log in logs] == [("é 3\né 4\n", ""), ("é \n", "")]


@pytest.mark.parametrize("shell, own_path", [("bash", "${BASH_SOURCE[0]:-}"), ("sh", "$0")])
def test_the_clean_copy_of_a_script_still_knows_its_folder_and_is_not_sourced(ferry, shell, own_path):
    text = (f'#!/bin/{shell}\n[ -n "$BASH" ] && (return 0 2>/dev/null) && exit\n'
            f'cd "$(dirname "{own_path}")"\necho "$1" >made\nexit 3\n')
    ferry.run(ferry.write("jobs/é.sh", SAVED["crlf"](text)), "x", env={"LC_ALL": "C"}, code=1)
    assert (ferry.read("jobs/made"), ferry.column("exit_code")) == ("x\n", [3])


def with_sheet(ferry, chunks):
    """A real workbook, whose sheet is replaced."""
    sheet = "xl/worksheets/sheet1.xml"
    with zipfile.ZipFile(ferry.work / workbook(ferry, S=[["a"]])) as real, \
            zipfile.ZipFile(ferry.work / "odd.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as odd:
        for name in set(real.namelist()) - {sheet}:
            odd.writestr(name, real.read(name))
        with odd.open(sheet, "w") as member:
            member.writelines(chunks)
    return "odd.xlsx"


def sparse(ferry, name, size):
    with (ferry.work / name).open("wb") as file:
        file.truncate(size)
    return name


def as_settings(ferry, text):
    ferry.write("ferry.toml", text)
    return []


PAST_THE_LIMITS = {
    "size": (lambda f: ["--table", sparse(f, "t", 5 << 30)], "larger than 256M"),
    "line": (lambda f: ["--table", sparse(f, "t", 200 * MIB)], "line longer than 1M"),
    "endless": (lambda f: ["--table", "/dev/zero"], "line longer than 1M"),
    "value": (lambda f: ["--table", f.write("t", "a\n" + "x" * 200_000)], "longer than 120K"),
    "columns": (lambda f: ["--table", f.write("t", "a," * 20_000 + "\n1\n")], "16,384 columns"),
    "sheet": (lambda f: ["--table", with_sheet(f, [bytes(MIB)] * 1025)], "unpacks to more than 1G"),
    "cell": (lambda f: ["--table", with_sheet(f, [b"<a>"] + [b"x" * MIB] * 100)], "longer than 1M"),
    "depth": (lambda f: ["--table", with_sheet(f, [b"<a>" * MIB])], "nested"),
    "entities": (lambda f: ["--table", with_sheet(f, [b"<!DOCTYPE a []><a/>"])], "document type"),
    "settings": (lambda f: as_settings(f, "# a\n" * MIB), "larger than 1M"),
    "arrays": (lambda f: as_settings(f, "options = " + "[\n" * 100_000), "nested"),
    "keys": (lambda f: as_settings(f, "a." * 8000 + "a = 1"), "no such setting"),
    "key": (lambda f: as_settings(f, "a." * 100_000 + "a = 1"), "line longer than 16K"),
}


@pytest.mark.parametrize("case", PAST_THE_LIMITS)
def test_a_file_past_the_limits_is_refused_in_little_memory(ferry, case):
    make, words = PAST_THE_LIMITS[case]
    result = ferry.shell("prlimit", f"--data={32 * MIB}", ferry.program, "run", *make(ferry), "--", "true",
                         code=2)
    assert words in result.err
