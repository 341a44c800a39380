"""The graph of runs, through real Graphviz. conformance/ has that of each scheduler's jobs."""
from xml.etree import ElementTree

SVG = "{http://www.w3.org/2000/svg}"


def edges(graph):
    return {(edge["from"], edge["to"], edge["kind"]) for edge in graph["edges"]}


def test_runs_are_drawn_with_what_they_wait_for(ferry):
    assert "ferry run" in ferry("graph").err
    ferry.run("--name", "prepare", "--", "true")
    ferry.run("--name", "apart", "--", "false", code=1)
    probe = ferry.probe("((FERRY_TASK == 1)) || gate")
    ferry.detach(probe.script, "--each", "i=1..3", "--after", 1)
    ferry.detach("--after-each", 3, "--", "true")
    ferry.detach("--after-any", 3, "--after", 1, "--", "true")
    ferry.await_status(3, lambda run: (run["tasks"]["done"], run["tasks"]["running"]) == (1, 2),
                       "two at the gate")
    graph = ferry.json("graph")
    assert edges(graph) == {("run1", "run3", "success"), ("run3", "run4", "each"), ("run3", "run5", "any"),
                            ("run1", "run5", "success")}
    assert [(node["state"], node["counts"]) for node in graph["nodes"][:3]] == [
        ("done", {"done": 1}), ("failed", {"failed": 1}), ("running", {"running": 2, "done": 1})]
    assert [node["run"] for node in ferry.json("graph", 4)["nodes"]] == [1, 3, 4]
    assert ferry.status(3)["after"] == [{"id": 1, "name": "prepare", "kind": "success"}]

    drawn = ElementTree.fromstring(ferry.shell("dot", "-Tsvg", stdin=ferry("graph").raw_out).raw_out)
    boxes = {box.findtext(SVG + "title"): box for box in drawn.iter(SVG + "g") if box.get("class") == "node"}
    assert len({boxes[f"run{number}"].find(SVG + "path").get("fill") for number in (1, 2, 3, 5)}) == 4
    assert "running: 2 running, 1 done" in "".join(boxes["run3"].itertext())
    ferry("graph", "-o", "runs.png")
    assert (ferry.work / "runs.png").read_bytes().startswith(b"\x89PNG")


def test_a_name_stays_text_and_a_removed_parent_stays_drawn(ferry):
    name = 'a"];b->c \\N &lt; <b>é\\'
    ferry.run("--name", name, "--", "true")
    ferry.run("--after", 1, "--", "true")
    ferry("clean", 1)
    assert ferry("graph", "-o", "runs.svg").out == ""
    texts = [text.text for text in ElementTree.parse(ferry.work / "runs.svg").iter(SVG + "text")]
    assert texts[:3] == [name, "a removed run on local", "gone"]


def test_an_old_parent_is_found_beyond_the_recent_runs(ferry):
    for _ in range(22):
        ferry.run("--", "true")
    ferry.run("--after", 1, "--", "true")
    assert [node["run"] for node in ferry.json("graph")["nodes"]] == [1, *range(4, 24)]
    assert [node["run"] for node in ferry.json("graph", 1)["nodes"]] == [1, 23]


def test_a_picture_that_cannot_be_drawn_says_why(ferry):
    assert "graphviz" in ferry("graph", "-o", "runs.svg", env={"PATH": str(ferry.bin)}, code=2).err
    assert ".svg" in ferry("graph", "-o", "runs.docx", code=2).err
    assert "missing/runs.svg" in ferry("graph", "-o", "missing/runs.svg", code=2).err
    ferry("graph", "-o", "runs.dot", env={"PATH": str(ferry.bin)})
    assert ferry.read("runs.dot").startswith("digraph")
