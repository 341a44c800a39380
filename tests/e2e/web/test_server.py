"""The dashboard's server, by HTTP."""
import base64
import contextlib
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness.accounting import Job, log_of
from harness.dashboard import EVERY_LOOK, Dashboard


def tasks_in(flat):
    tasks, position = [], 0
    for gap, length in zip(flat[::2], flat[1::2]):
        tasks += range(position + gap + 1, (position := position + gap + length) + 1)
    return tasks


def test_it_listens_on_the_loopback_alone_and_ends_cleanly(ferry, dashboard):
    server = dashboard()
    rows = [line.split() for name in ("tcp", "tcp6") if (table := Path("/proc/net", name)).exists()
            for line in table.read_text().splitlines()]
    assert [row[1] for row in rows if row[1].endswith(f":{server.port:04X}") and row[3] == "0A"] == [
        f"0100007F:{server.port:04X}"]
    assert len(server.token) == 32 and server.token != dashboard().token
    assert "--port" in ferry("web", "--port", server.port, code=2).err
    assert "--map" in ferry("web", "--map", "missing.csv", code=2).err
    assert server.stop() == 0


def test_every_route_needs_the_token_and_a_cookie_then_carries_it(ferry, dashboard):
    ferry.detach(ferry.probe("gate").script)
    server = dashboard()
    paths = ["/", "/app.js", "/icon.svg", "/runs/1", "/nowhere", "/api/runs/1/cancel",
             *("/api/" + look for look in EVERY_LOOK)]
    wrong = [None, server.cookie[:-1], server.cookie + "0", f"ferry-1={server.token}"]
    assert {server.request(path, method, Cookie=cookie).status
            for path in paths for method in ("GET", "POST", "PUT") for cookie in wrong} == {401}
    assert {server.request(f"/?token={token}", Cookie=None).status for token in ("", "0" * 32)} == {401}
    assert ferry.status()["state"] != "cancelled"
    first = server.request(f"/runs/1?token={server.token}", Cookie=None)
    assert first.status == 200 and b"<html" in first.body
    assert first.headers["Set-Cookie"] == f"{server.cookie}; Path=/; HttpOnly; SameSite=Strict"
    assert "default-src 'none'" in first.headers["Content-Security-Policy"]
    assert server.request("/app.js", Cookie=f"other=1; {server.cookie}").status == 200


def test_other_hosts_and_origins_are_refused(ferry, dashboard):
    ferry.detach(ferry.probe("gate").script)
    server = dashboard()
    for headers in ({"Host": "example.invalid"}, {"Host": "localhost.example.invalid"}, {"Origin": "null"},
                    {"Origin": "http://example.invalid"}, {"Origin": "http://127.0.0.1:1"},
                    {"Sec_Fetch_Site": "same-site", "Sec_Fetch_Mode": "navigate"}):
        assert server.request("/api/runs", **headers).status == 403
        assert server.request("/api/runs/1/cancel", "POST", **headers).status == 403
    assert server.request("/api/runs/1/cancel").status == 405
    assert ferry.status()["state"] != "cancelled"
    forwarded = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    assert server.request("/api/runs/1/cancel", "POST", **forwarded).json()["state"] == "cancelled"


def test_bad_requests_are_refused_and_it_goes_on(ferry, dashboard):
    ferry.run("--", "false", code=1)
    server = dashboard()
    for options in {"body": "x" * 5000}, {"Padding": "x" * 40_000}:
        with contextlib.suppress(ConnectionError):  # it may hang up before all is sent
            assert server.request("/api/runs/1/resume", "POST", **options).status in (400, 413)
    for body in "[", "[]", '{"mem": 4}', '{"notify": "touch x"}', '{"mem": "--yes"}':
        assert server.request("/api/runs/1/resume", "POST", body).status == 400
    for path in "/../ferry", "/api/runs/2", "/api/runs/--all/map", "/api/runs/1/x", "/api/graph?run=-o":
        assert server.request(path).status == 404
    assert "has no task 9" in server.get("runs/1/tasks/9", 400)["error"]
    assert "faculty" in server.get("usage?by=%3Cb%3E", 400)["next"]
    assert "nowhere" in server.get("capacity?on=nowhere", 400)["error"]
    assert ferry.column("attempts") == [1]


@pytest.mark.parametrize("start, more", [
    (b"", b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"),
    (b"POST / HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n", b"1" * 40)],
    ids=["unread", "chunk"])
def test_a_client_that_never_stops_sending_is_cut_off(dashboard, start, more):
    server = dashboard()
    with socket.create_connection(("127.0.0.1", server.port), 60) as client, pytest.raises(ConnectionError):
        client.sendall(start + more * 1_000_000)
    assert server.request("/").status == 200


def test_looking_changes_nothing_even_where_a_command_would_repair(ferry, dashboard):
    def files():
        return {path: path.stat().st_mtime_ns for path in ferry.home.rglob("*")}

    server = dashboard()
    ferry.until(lambda: len(ferry.processes()) == 1, "the look that it starts with")
    probe = ferry.probe("gate")
    ferry.detach(probe.script)
    probe.await_starts(1)

    def kill_the_run():
        others = set(ferry.processes()) - {server.server.process.pid}
        for signal in "STOP", "KILL":
            ferry.shell("kill", "-s", signal, *others, code=(0, 1, 2))
        return not others

    ferry.until(kill_the_run, "all of the run's processes to die")
    before = files()
    assert {server.settled("/api/" + look).status for look in EVERY_LOOK} == {200}
    assert files() == before and len(probe.starts()) == 1
    probe.open()
    ferry("wait", 1)


def test_a_runs_parts_and_its_buttons(ferry, dashboard):
    probe = ferry.probe('case $FERRY_TASK in 2|5) [[ -e mended ]] || { echo "bad $1" >&2; exit 4; };;'
                        " 7) gate;; esac")
    ferry.detach(probe.script, "--each", "i=1..7", "--keep-going")
    server = dashboard()
    found = server.await_value("runs/1/map", lambda map_: tasks_in(map_["done"]) == [1, 3, 4, 6] and tasks_in(
        map_["failed"]) == [2, 5] and map_["running"])
    assert (found["total"], tasks_in(found["running"])) == (7, [7])
    [group] = server.get("runs/1/failures")["groups"]
    assert group == {"count": 2, "tasks": "2,5", "first": 2, "params": "i=2", "reason": "exit",
                     "exit_code": 4,
                     "last_errors": ["bad 2"]}
    workers = server.get("runs/1/workers")["workers"]
    assert [sum(worker[key] for worker in workers) for key in ("done", "failed")] == [4, 2]
    assert server.post("runs/1/cancel")["state"] == "cancelled"
    assert server.get("runs/1/map")["rest"] == "cancelled"
    ferry.write("mended", "")
    probe.open()
    server.post("runs/1/resume", mem="300M", time="")
    assert server.await_value("runs/1", lambda run: run["over"])["state"] == "done"
    assert server.get("runs/1/report?era=2")["asked"]["mem_bytes"] == 300 << 20
    for worker in server.get("runs/1/workers?era=2")["workers"]:
        assert 0 < worker["submitted"] <= worker["started"] <= worker["ended"]


def test_a_log_is_followed_from_its_end(ferry, dashboard):
    def text(tail, stream):
        return b"".join(base64.b64decode(one["base64"]) for one in tail["pieces"] if one["stream"] == stream)

    probe = ferry.probe(r"head -c 1000000 /dev/zero; printf '\303'; gate; printf '\251'; echo oh >&2")
    ferry.detach(probe.script)
    server = dashboard()
    first = server.await_value("runs/1/tasks/1", lambda tail: text(tail, "output").endswith(b"\xc3"))
    assert (len(text(first, "output")), first["skipped"]) == (256 << 10, 1_000_001 - (256 << 10))
    probe.open()
    ferry("wait", 1)
    rest = server.get(f"runs/1/tasks/1?attempt={first['attempt']}&from={first['from']}")
    assert (text(rest, "output"), text(rest, "errors"), rest["task"]["state"]) == (b"\xa9task 1\n", b"oh\n",
                                                                                   "done")


def test_usage_is_served_with_the_servers_own_options(ferry, dashboard, usage):
    usage.take(log_of([Job(1), Job(2, user="--by=day & co")]), "--database", "lab.sqlite")
    server = dashboard("--database", "lab.sqlite", "--map",
                       ferry.write("map.csv", "group,faculty\nlab,Arts\n"))
    [row] = server.get("usage?by=faculty&user=--by%3Dday+%26+co&map=other.csv&database=x")["rows"]
    assert (row["key"], row["jobs"], server.get("usage?user=%00")["rows"]) == ("Arts", 1, [])
    assert server.settled("/api/usage.csv?by=queue").body.splitlines()[1].startswith(b"short,2,")


@pytest.fixture
def stuck_scheduler(ferry):
    """Its commands answer, with nothing, only once the file `freed` exists."""
    script = f'#!/bin/sh\ncd {ferry.work}\necho "$*" >>asked\nuntil [ -e freed ]; do sleep 0.1; done\n'
    for name in "sbatch", "scontrol", "squeue", "sshare":
        ferry.write(ferry.bin / name, script, executable=True)


def test_a_slow_cluster_or_client_holds_up_no_other_page(ferry, stuck_scheduler):
    ferry.run("--", "true")
    server = Dashboard(ferry)
    rest = f" HTTP/1.1\r\nHost: localhost\r\nCookie: {server.cookie}\r\n\r\n"
    with contextlib.ExitStack() as stack, ThreadPoolExecutor(12) as pool:
        for start in ["GET /ap"] * 20 + [f"GET /app.js{rest}" * 9]:
            stack.enter_context(socket.create_connection(("127.0.0.1", server.port))).sendall(start.encode())
        with socket.create_connection(("127.0.0.1", server.port)) as impatient:
            impatient.sendall(f"GET /api/queue?on=slurm{rest}".encode())
        slow = [f"/api/{name}?on=slurm" for name in ("capacity", "queue", "share")] * 4
        assert {answer.status for answer in pool.map(server.request, slow)} == {202}
        assert server.get("runs/1")["state"] == server.get("runs?on=local")[0]["state"] == "done"
        assert server.get("capacity?on=local")[0]["cpus"]["total"] == 4
    ferry.write("freed", "")
    assert [server.get("queue?on=slurm")["jobs"] for _ in range(5)] == [[]] * 5
    assert ferry.read("asked").count("--states=PD,R") <= 2  # one of them is for the shares


def test_no_question_outlives_the_server(ferry, stuck_scheduler):
    server = Dashboard(ferry)
    assert server.request("/api/queue?on=slurm").status == 202
    ferry.until((ferry.work / "asked").exists, "the scheduler to be asked")
    server.stop()
    ferry.await_idle()
