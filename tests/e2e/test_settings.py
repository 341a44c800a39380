"""ferry.toml and the user's settings."""
import pytest

SHOW_CPUS = ("--", "printenv", "FERRY_CPUS")


def test_options_beat_the_project_which_beats_the_user(ferry):
    assert ferry("run", *SHOW_CPUS).out == "1\n"
    ferry.configure(cpus=2)
    assert ferry("run", *SHOW_CPUS).out == "2\n"
    ferry.write("ferry.toml", "cpus = 3\n")
    assert ferry("run", *SHOW_CPUS).out == "3\n"
    assert ferry("run", "--cpus", 4, *SHOW_CPUS).out == "4\n"


def test_a_clusters_table_applies_to_that_cluster_only(ferry):
    ferry.write("ferry.toml", "cpus = 2\n[cluster.slurm]\ncpus = 4\n")
    assert ferry("run", *SHOW_CPUS).out == "2\n"
    ferry.write("ferry.toml", "cpus = 2\n[cluster.local]\ncpus = 3\n")
    assert ferry("run", *SHOW_CPUS).out == "3\n"


def test_env_tables_are_merged(ferry):
    ferry.user_settings.write_text(ferry.user_settings.read_text() + '[env]\nA = "user"\nB = "user"\n')
    ferry.write("ferry.toml", '[env]\nB = "project"\nC = "project"\n')
    result = ferry("run", "--env", "C=typed", "--", "printenv", "A", "B", "C")
    assert result.out.split() == ["user", "project", "typed"]


def test_settings_steer_the_run(ferry):
    ferry.write("ferry.toml", 'retries = 1\nparallel = 1\nnotify = "touch notified"\n')
    probe = ferry.probe("((FERRY_ATTEMPT == 2)) || { note end; exit 1; }")
    ferry.run(probe.script, "--each", "i=1..3")
    assert ferry.column("attempts") == [2, 2, 2]
    assert probe.most_at_once() == 1
    ferry.until((ferry.work / "notified").exists, "the notification")


def test_on_beats_the_default_cluster(ferry):
    ferry.configure(default_cluster="slurm")
    assert ferry.run("--on", "local", "--", "true")["cluster"] == "local"


def test_the_workspace_can_be_moved(ferry):
    ferry.configure("local", workspace=str(ferry.root / "elsewhere"))
    assert ferry.run("--", "true")["directory"].startswith(str(ferry.root / "elsewhere"))


def test_settings_and_state_follow_home_without_xdg(ferry):
    ferry.write(ferry.home / ".config/ferry/config.toml", "cpus = 2\n" + ferry.user_settings.read_text())
    ferry.env.update(XDG_CONFIG_HOME=None, XDG_STATE_HOME=None)
    assert ferry("run", "--on", "local", *SHOW_CPUS).out == "2\n"
    assert list((ferry.home / ".local/state/ferry").iterdir()) != []
    assert not (ferry.home / "state").exists()


def test_nothing_is_written_in_the_work_folder(ferry):
    ferry.run("--each", "i=1..3", "--", "echo")
    assert list(ferry.work.iterdir()) == []


@pytest.mark.parametrize("text, words", [
    ('tiem = "1h"', ["tiem", "time"]),
    ("[cluster.local]\ncoers = 2", ["coers", "cores"]),
    ('mem = "4"', ["4G"]),
    ("mem = 4", ["mem"]),
    ('cpus = "many"', ["cpus"]),
    ("cpus = 1\n\nmem = = 4G", ["3"]),
], ids=["misspelt", "misspelt in a table", "no unit", "number", "wrong type", "syntax"])
def test_a_bad_project_setting(ferry, text, words):
    ferry.write("ferry.toml", text + "\n")
    error = ferry("run", "--", "true", code=2).err
    for word in ["ferry.toml", *words]:
        assert word in error
    (ferry.work / "ferry.toml").unlink()
    ferry.assert_no_run()


def test_a_bad_user_setting(ferry):
    ferry.configure(acount="def-alice")
    error = ferry("run", "--", "true", code=2).err
    assert "config.toml" in error and "account" in error
