"""`ferry notebook` with no tunnel. slurm/laptop/test_notebook.py has it from a laptop, in a browser."""
import json

import pytest

from harness.modules import ModuleTree
from harness.notebooks import api, await_address, install_rstudio_stand_in, request
from harness.schedulers.base import link_programs

pytestmark = pytest.mark.only("local")


@pytest.fixture(scope="session")
def programs_but_jupyter(tmp_path_factory):
    return link_programs(tmp_path_factory.mktemp("programs"), but=["jupyter", "jupyter-notebook", "rserver"])


def test_jupyter_listens_to_this_machine_alone_and_needs_its_token(ferry, await_nothing_left):
    ferry.write("data.csv", "x\n")
    notebook = ferry.json("notebook", "--detach")
    url = notebook["url"]
    assert (notebook["kind"], notebook["host"]) == ("jupyter", "127.0.0.1")
    assert api(url.partition("?")[0], "contents")[0] == api(url + "0", "contents")[0] == 403
    assert "data.csv" in api(url, "contents")[1]
    assert "ir" in json.loads(api(url, "kernelspecs")[1])["kernelspecs"]
    assert api(url.replace("127.0.0.1", "127.0.0.2"), "contents")[0] is None
    assert ferry("notebook", "--detach").out == url + "\n"

    ferry("notebook", "--stop")
    assert api(url, "contents")[0] is None
    await_nothing_left()
    ferry.assert_no_run()


def test_the_users_own_jupyter_settings_do_not_open_it(ferry):
    ferry.write(ferry.home / ".jupyter/jupyter_notebook_config.py",
                'c.NotebookApp.token = ""\nc.NotebookApp.port = 1\nc.NotebookApp.base_url = "/mine"\n')
    url = ferry.json("notebook", "--detach")["url"]
    assert (api(url, "contents")[0], api(url.partition("?")[0], "contents")[0]) == (200, 403)


def test_the_time_limit_ends_it_for_good(ferry, await_nothing_left):
    install_rstudio_stand_in(lambda name, text: ferry.write(ferry.bin / name, text, executable=True))
    visit = ferry.background("notebook", "--rstudio", "--time", "10s")
    await_address(visit)
    assert visit.finish() == 0
    assert visit.text().count("http://") == 1 and "time" in visit.text()
    await_nothing_left()
    ferry.assert_no_run()


@pytest.mark.only("slurm", "gridengine")
def test_from_the_login_node_it_names_the_tunnel_to_open(ferry, site, await_nothing_left):
    result = ferry("notebook", "--detach")
    assert "ssh -N -L" in result.err
    assert len(site.live_jobs()) == 1
    fetch = "import sys, urllib.request; urllib.request.urlopen(sys.argv[1])"
    ferry.shell("python3", "-c", fetch, result.out.strip().replace("?", "api/contents?"))
    ferry("notebook", "--stop")
    await_nothing_left()
    ferry.assert_no_run()


def test_rstudio_stand_in_needs_the_password(ferry, await_nothing_left):
    install_rstudio_stand_in(lambda name, text: ferry.write(ferry.bin / name, text, executable=True))
    user = ferry.shell("id", "-un").out.strip()
    result = ferry("notebook", "--rstudio", "--detach", "--json", "--env", "COLOUR=teal",
                   env={"USER": "stale"})
    assert f"Sign in as {user} " in result.err
    notebook = json.loads(result.out)
    url, secret = notebook["url"], notebook["secret"]
    assert notebook["kind"] == "rstudio" and secret not in url
    for wrong in f"{user} ", f"{user} {secret}0", f"nobody {secret}":
        assert request(url, wrong)[0] == 403
    assert request(url, f"{user} {secret}")[1].startswith(f"{ferry.work} teal ")
    ferry("notebook", "--stop")
    await_nothing_left()


def test_a_server_that_does_not_start_shows_why(ferry):
    ferry.write(ferry.bin / "rserver", "#!/bin/sh\necho 'licence expired' >&2\nexit 1\n", executable=True)
    assert "licence expired" in ferry("notebook", "--rstudio", code=1).err
    ferry.assert_no_run()


def test_rstudio_is_the_choice_where_a_module_has_it_and_there_is_no_jupyter(ferry, programs_but_jupyter):
    tree = ModuleTree(ferry, "lmod", programs_but_jupyter)
    install_rstudio_stand_in(lambda name, text: ferry.write(tree.root / "bin" / name, text, executable=True))
    tree.add("core/rstudio-server/4.2", f"prepend-path PATH {tree.root}/bin", "setenv COLOUR ochre")
    notebook = ferry.json("notebook", "--detach")
    user = ferry.shell("id", "-un").out.strip()
    assert notebook["kind"] == "rstudio"
    assert " ochre " in request(notebook["url"], f"{user} {notebook['secret']}")[1]


def test_a_machine_without_either(ferry, programs_but_jupyter):
    ferry.env["PATH"] = str(programs_but_jupyter)
    assert "jupyter" in ferry("notebook", code=2).err.lower()
    assert "rserver" in ferry("notebook", "--rstudio", code=2).err
    ferry.assert_no_run()


def test_bad_input(ferry):
    assert "no notebook" in ferry("notebook", "--stop", code=2).err
    ferry("notebook", "fit.ipynb", code=2)
    ferry("notebook", "--jupyter", "--rstudio", code=2)
    ferry.assert_no_run()
