"""--table and --commands, as spreadsheets and other tools write them."""
import pytest

from harness.client import counts

CSV = "site,n\nMontréal,1\nLévis,02\n"
TSV = CSV.replace(",", "\t")
ROWS = [{"site": "Montréal", "n": "1"}, {"site": "Lévis", "n": "02"}]

TABLES = {
    "plain.csv": CSV.encode(),
    "plain.tsv": TSV.encode(),
    "bom.csv": CSV.encode("utf-8-sig"),
    "crlf.csv": CSV.replace("\n", "\r\n").encode(),
    "no-last-newline.csv": CSV.rstrip().encode(),
    "blank-last-line.csv": (CSV + "\n").encode(),
    "quoted.csv": '"site","n"\n"Montréal","1"\n"Lévis","02"\n'.encode(),
    "utf16-little.txt": ("\ufeff" + TSV.replace("\n", "\r\n")).encode("utf-16-le"),
    "utf16-big.csv": ("\ufeff" + CSV).encode("utf-16-be"),
}


@pytest.mark.parametrize("name", TABLES)
def test_a_table(ferry, name):
    ferry.run("--table", ferry.write(name, TABLES[name]), "--", "echo")
    assert ferry.column("params") == ROWS
    assert ferry.logs() == "Montréal 1\nLévis 02\n"


@pytest.mark.parametrize("text", [CSV, TSV], ids=["csv", "tsv"])
def test_a_table_on_standard_input(ferry, text):
    ferry.run("--table", "-", "--", "true", stdin=text.encode())
    assert ferry.column("params") == ROWS


def test_commas_in_a_tsv_and_empty_cells_are_data(ferry):
    ferry.run("--table", ferry.write("t.tsv", "a\tb\n1,5\t\n\tx\n"), "--", "printf", r"[%s][%s]\n")
    assert ferry.logs() == "[1,5][]\n[][x]\n"


def test_a_quoted_empty_row_is_a_task(ferry):
    ferry.run("--table", ferry.write("t.csv", 'a\nx\n""\n\ny\n'), "--", "printf", "[%s]")
    assert ferry.logs() == "[x][][y]"


def test_a_table_crosses_with_each(ferry):
    ferry.run("--table", ferry.write("t.csv", CSV), "--each", "seed=1..2", "--", "echo", "{site}/{seed}")
    assert ferry.logs().split() == ["Montréal/1", "Montréal/2", "Lévis/1", "Lévis/2"]


def test_a_run_keeps_the_table_it_was_given(ferry):
    probe = ferry.probe('gate; echo "$1" >>seen')
    run = ferry.detach(probe.script, "--table", ferry.write("t.csv", CSV), "-j", 1)
    (ferry.work / "t.csv").unlink()
    probe.open()
    ferry("wait", run)
    assert (ferry.work / "seen").read_text().split() == ["Montréal", "Lévis"]


@pytest.mark.parametrize("text", [
    "echo one\n[[ a == a ]] && echo two | cat; true\necho th{r,}ee | cut -d ' ' -f 1\n",
    "echo one\r\necho two\r\necho three\r\n",
    "echo one\n\necho two\necho three",
    "1 echo one\n2 cd .; echo two\n3 echo three\n",
], ids=["bash", "crlf", "blank line", "META-Farm numbers"])
def test_a_file_of_commands(ferry, text):
    assert ferry.run("--commands", ferry.write("table.dat", text))["tasks"] == counts(done=3)
    assert ferry.logs() == "one\ntwo\nthree\n"


def test_commands_do_not_share_a_shell(ferry):
    ferry.run("--commands", ferry.write("list", 'cd /; x=set\necho "[$x]"; pwd -P\n'), "-j", 1)
    assert ferry.logs() == f"[]\n{ferry.work}\n"


def test_a_failing_line_fails_alone(ferry):
    ferry.run("--commands", ferry.write("list", "true\nexit 7\nno-such-program\ntrue\n"), code=1)
    assert ferry.column("exit_code") == [0, 7, 127, 0]
