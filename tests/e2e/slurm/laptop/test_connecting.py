"""One login by the user's own ssh, whatever the account on the other side is like."""
import re

import pytest

from harness.client import counts
from harness.laptop import MIB, noise
from harness.terminal import Terminal


# Upper-cases an input, so that one run shows that files travel both ways and output is untouched.
ROUND_TRIP = "tr a-z A-Z <in.txt | tee out.txt\n"


def assert_round_trip(laptop):
    laptop.write("in.txt", "there and back\n")
    assert laptop("run", laptop.write("shout.sh", ROUND_TRIP)).out == "THERE AND BACK\n"
    assert laptop.read("out.txt") == "THERE AND BACK\n"
    logs = laptop("logs", "last")
    assert (logs.out, logs.err) == ("THERE AND BACK\n", "")
    assert laptop.status()["state"] == "done"


def test_the_climate_example_goes_to_slurm_and_back_with_one_code(laptop):
    laptop.work = laptop.copy_example("climate")
    laptop("cluster", "add", "narval", "alice@cluster-otp", "--ssh-config", laptop.ssh_config)
    run = laptop.run("climate.R", "--each", "year=1980..2017", "--on", "narval")
    assert (run["cluster"], run["state"], run["tasks"]) == ("narval", "done", counts(done=38))
    assert all(host.startswith("node") for host in laptop.column("host"))
    results = [f"results/{year}.csv" for year in range(1980, 2018)]
    assert laptop.files() == ["README.md", "climate.R", "ferry.toml", *results]
    fetched, printed = laptop.read("results/1996.csv"), laptop.logs("last", "--task", 17)
    assert laptop.shell("Rscript", "climate.R", 1996).out == printed
    assert laptop.read("results/1996.csv") == fetched
    laptop("clean", run["id"])
    assert laptop.codes_asked() == 1


def test_login_and_logout(laptop):
    assert laptop.add(host="cluster-otp")["logged_in"]
    laptop("login", "hpc")
    assert laptop.codes_asked() == 1
    laptop("logout", "hpc")
    laptop.until(lambda: not laptop.masters(), "the connection to close")
    assert not laptop.logged_in()
    laptop("logout", "hpc")
    laptop("login", "hpc")
    assert laptop.logged_in()
    assert_round_trip(laptop)
    assert laptop.codes_asked() == 2


def test_commands_that_start_together_share_one_code(laptop):
    laptop.add(host="cluster-otp")
    laptop("logout", "hpc")
    runs = [laptop.background("run", "--", "true") for _ in range(3)]
    assert [run.finish() for run in runs] == [0, 0, 0]
    assert laptop.codes_asked() == 2


@pytest.mark.parametrize("command", [("login", "hpc"), ("run", "--", "true")], ids=["login", "run"])
def test_a_wrong_code_is_asked_for_once(laptop, command):
    laptop.add(host="cluster-otp")
    laptop("logout", "hpc")
    laptop.answer_codes("000000")
    assert "ferry login" in laptop(*command, code=3).err
    assert laptop.codes_asked() == 2
    assert not laptop.logged_in()
    assert laptop.json("status") == []


def test_with_no_terminal_and_no_askpass_only_a_key_is_enough(laptop):
    laptop.add("coded", "cluster-otp")
    laptop.add("keyed")
    laptop("logout", "coded")
    laptop("logout", "keyed")
    laptop.remove_askpass()
    log = laptop.slurm.state / "log/sshd.log"
    failures = log.read_text().count("Authentication failure")
    assert "ferry login coded" in laptop("run", "--on", "coded", "--", "true", code=3).err
    assert log.read_text().count("Authentication failure") == failures, "sites count empty answers too"
    assert laptop("run", "--on", "keyed", "--", "echo", "in").out == "in\n"


def test_a_jump_host_that_asks_for_a_code_gets_no_login_by_itself(laptop):
    laptop.ssh_options("behind-a-jump", ProxyJump="cluster-otp", Port=22)
    laptop.add(host="behind-a-jump")
    laptop.run("--detach", "--", "sleep", 600)
    laptop.kill_connection()
    calls = laptop.ssh_calls().count(" -M ")
    assert laptop.status(1)["stale"]
    assert (laptop.ssh_calls().count(" -M "), laptop.codes_asked()) == (calls, 1)


@pytest.mark.parametrize("host", ["cluster-otp", "behind-a-jump"])
def test_a_code_typed_on_the_terminal_outlasts_ctrl_c_and_the_terminal(laptop, host):
    laptop.ssh_options("behind-a-jump", ProxyJump="cluster", Port=23)  # the port as the login node sees it
    laptop.add(host=host)
    laptop("logout", "hpc")
    laptop.remove_askpass()
    probe = laptop.probe("echo attached; gate")
    with Terminal(laptop, "run", probe.script) as terminal:
        terminal.await_match("One-time password")
        code = laptop.shell(laptop.slurm.ssh / "askpass", "alice").out.strip()
        terminal.type(code + "\n")
        terminal.await_match("attached")
        terminal.type("\x03")
        assert terminal.finish() == 130
        assert "ferry wait 1" in terminal.text()
        assert code not in terminal.text()
    probe.open()
    assert laptop.json("wait", 1)["state"] == "done"
    stored = [path.read_text(errors="replace") for path in laptop.home.rglob("*") if path.is_file()]
    assert not any(re.search(rf"\b{code}\b", content) for content in stored)


def test_a_changed_host_key_stops_everything(ferry):
    ferry("logout", "hpc")
    another_key = f"testbed {(ferry.slurm.ssh / 'key.pub').read_text()}"
    ferry.known_hosts.write_text(another_key)
    assert "host key" in ferry("run", "--", "true", code=3).err.lower()
    assert ferry.known_hosts.read_text() == another_key
    assert not ferry.logged_in()
    for option in "StrictHostKeyChecking", "KnownHostsFile":
        assert option not in ferry.ssh_calls()


def test_an_unknown_host_key_is_not_accepted_unasked(laptop):
    laptop.known_hosts.write_text("")
    laptop.remove_askpass()
    assert "host key" in laptop("cluster", "add", "hpc", "cluster", code=3).err.lower()
    assert laptop.known_hosts.read_text() == ""
    assert laptop.json("cluster", "list") == []


def test_the_users_own_control_master_saves_the_code(laptop):
    laptop.ssh_options("cluster-otp", ControlMaster="auto", ControlPersist=120,
                       ControlPath=laptop.root / "own")
    laptop.shell("ssh", "cluster-otp", "true")
    try:
        laptop.add(host="cluster-otp")
        assert_round_trip(laptop)
        assert laptop.codes_asked() == 1
    finally:
        laptop.shell("ssh", "-O", "exit", "cluster-otp", code=(0, 255))


def test_a_configuration_made_for_interactive_use(laptop):
    laptop.ssh_options("cluster", RequestTTY="force", RemoteCommand="echo not ferry", LogLevel="VERBOSE",
                       PermitLocalCommand="yes", LocalCommand="echo connected")
    laptop.add()
    assert_round_trip(laptop)


def test_ssh_config_is_remembered_and_need_not_be_given(laptop):
    special = laptop.write("my ssh/it's config", laptop.ssh_config.read_text())
    laptop.ssh_options("special", ProxyCommand="false")
    laptop("cluster", "add", "usual", "cluster", "--scheduler", "none")
    laptop("cluster", "add", "special", "special", "--scheduler", "none", "--ssh-config", special)
    laptop("logout", "special")
    laptop.work = laptop.folder(laptop.root / "elsewhere")
    laptop.configure(default_cluster="special")
    assert_round_trip(laptop)
    assert laptop("run", "--on", "usual", "--", "whoami").out == "alice\n"


def test_a_banner_and_chatty_start_up_files(laptop, alice):
    alice.on_login("""echo 'Welcome! {"quota": 99}'; echo Maintenance on Monday >&2; printf 'no newline'""")
    alice.prepend(".bash_logout", "echo Goodbye")
    laptop.add(host="cluster-otp")
    laptop.write("large.bin", noise(2 * MIB))
    assert_round_trip(laptop)
    assert laptop("run", "--", "cat", "large.bin").raw_out == noise(2 * MIB)


@pytest.mark.parametrize("shell, always, at_login, setting", [
    ("tcsh", ".cshrc", ".login", "setenv FROM_LOGIN yes"),
    ("zsh", ".zshenv", ".zprofile", "export FROM_LOGIN=yes"),
], ids=["tcsh", "zsh"])
def test_another_login_shell(laptop, alice, shell, always, at_login, setting):
    alice.set_shell(f"/usr/bin/{shell}")
    alice.write(always, "echo Welcome\n")
    alice.write(at_login, setting + "\n")
    laptop.work = laptop.folder(laptop.work / "it's [a] $project!")
    laptop.add(workspace=str(alice.home / "work space!1"))
    assert_round_trip(laptop)
    word = "a!b 'c' \"d\" $e *\nf"
    assert laptop("run", "--", "printf", "%s", word).out == word
    assert laptop("run", "--", "printenv", "FROM_LOGIN").out == "yes\n"


def test_tasks_get_the_clusters_environment_and_only_env_from_here(laptop, alice):
    alice.prepend(".profile", "export FROM_LOGIN=yes")
    alice.on_login("export name=${name:-theirs} command=${command:-theirs} folder=${folder:-theirs}")
    laptop.env["FROM_LAPTOP"] = "private"
    laptop.add()
    lines = laptop("run", "--env", "TYPED=a 'b' $c", "--", "env").out.splitlines()
    assert {"FROM_LOGIN=yes", "TYPED=a 'b' $c", f"HOME={alice.home}"} <= set(lines)
    assert {"name=theirs", "command=theirs", "folder=theirs"} <= set(lines)
    assert "FROM_LAPTOP=private" not in lines


@pytest.mark.parametrize("variables", [
    {"LANG": "fr_CA.UTF-8", "LC_ALL": "fr_CA.UTF-8"},
    {"LC_CTYPE": "UTF-8"},
], ids=["lacking", "macOS"])
def test_a_forwarded_locale_that_the_cluster_lacks(laptop, variables):
    laptop.env.update(variables)
    name, value = next(iter(variables.items()))
    assert laptop.shell("ssh", "cluster", "printenv", name).out == value + "\n"
    laptop.add()
    result = laptop("run", laptop.write("text.R", 'cat(l10n_info()[["UTF-8"]])\n'))
    assert result.out == "TRUE"
    assert "locale" not in result.err
    assert laptop("logs", "last").err == ""


def test_folders_too_long_for_a_socket(laptop):
    long = str(laptop.folder(laptop.root / ("long " * 30) / ("%h%p" * 10)))
    laptop.env.update(HOME=long, XDG_STATE_HOME=long, XDG_RUNTIME_DIR=long, TMPDIR=long)
    laptop.add(host="cluster-otp")
    assert_round_trip(laptop)
    assert laptop.codes_asked() == 1


def test_more_commands_than_the_server_allows_sessions(laptop):
    laptop.add(host="cluster-otp")
    probe = laptop.probe("echo attached; gate; echo 42 >answer")
    run = laptop.detach(probe.script)
    waiters = [laptop.background("wait", run) for _ in range(13)]
    laptop.until(lambda: all("attached" in waiter.text() for waiter in waiters), "each to have had a turn")
    status = laptop.status()
    assert (status["state"], status["stale"]) == ("running", False)
    probe.open()
    assert [waiter.finish() for waiter in waiters] == [0] * 13
    assert [waiter.text().count("attached") for waiter in waiters] == [1] * 13
    assert laptop.files() == ["answer", probe.script]
    assert laptop.codes_asked() == 1


def test_another_login_node_next_time(laptop, alice):
    laptop.add(scheduler=None)
    probe = laptop.probe("gate; echo 42 >answer")
    run = laptop.detach(probe.script)
    probe.await_starts(1)
    laptop("logout", "hpc")
    alice.set_host_name("login2")
    laptop("login", "hpc")
    status = laptop.status(run)
    assert (status["state"], status["stale"]) == ("running", False)
    probe.open()
    assert laptop.json("wait", run)["state"] == "done"
    assert laptop.read("answer") == "42\n"
    assert probe.start_counts() == {1: 1}
    assert len(laptop.json("status")) == 1
