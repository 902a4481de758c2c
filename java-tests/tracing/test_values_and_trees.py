"""show=, when=, patterns that name an interface, and calltree."""
import re
import zipfile

import pytest

from jvms import PROJECT, agent, await_records, jstk, read_records, wait_for

CHECKS = ["-Xverify:all", "-Xcheck:jni"]


def trace(jdk, options, line, when="launch", output=()):
    """Returns the calls."""
    options = f"out.json,dump=off,events=none,{options}"
    with jdk.start([*CHECKS, *[agent(options)] * (when == "launch")], "Orders") as program:
        program.expect()
        if when == "attach":
            assert jdk.attach(program.pid, options)
            await_records("out.json", "match")
        assert program.ask(line) == list(output) and program.finish() == ""
    return read_records("out.json", "call")


def notices():
    return [notice["message"] for notice in read_records("out.json", "notice") if notice["level"] != "info"]


@pytest.mark.every_build
def test_fields_by_the_class_at_run_time(jdk):
    paths = "arg0.name+arg0.friends[0].name+arg0.friends[1].name+arg0.scores[1]+arg0.unit+arg0.friends.length+return.name+arg1"
    calls = trace(jdk, f"trace=*Orders.place,show={paths},show=arg0.nmae", "place")
    assert [[call["values"].get(path, "none") for path in paths.split("+")] for call in calls] == [
        ["ann", "bob", None, -1, "DAYS", 2, "ann", 3],
        ["cy", None, None, -1, "DAYS", 0, None, 0],
        ["dee", *["none"] * 5, "dee", str(1 << 60)],
        [*[None] * 7, 5],
    ]
    (misspelt,) = [message for message in notices() if "nmae" in message and "Customer" in message]
    assert "did you mean 'name'? Its fields are scores, unit, friends, name" in misspelt


def test_arguments_that_travel_in_arrays_and_paths_that_lead_nowhere(any_jdk):
    (call,) = trace(any_jdk, "trace=*Orders.crowded,show=arg5.name+arg4+arg6+this+return+arg0.x", "place")
    assert call["values"] == {"arg5.name": "eve", "arg4": 5}
    assert len([message for message in notices() if "could not be read in any call" in message]) == 4


@pytest.mark.parametrize(
    "conditions, counts",
    [
        ("arg0.name==ann", [3]),
        ("arg0.name != 'ann',when=arg1<=5", [0, 5]),
        ("arg0.name~e", [str(1 << 60)]),
        (f"arg1>{(1 << 60) - 1}", [str(1 << 60)]),
        ("arg2 = 20.0", [0]),
        ("return==null", [0, 5]),
        ("arg0.unit==DAYS,when=arg2<1", [3]),
        ("arg0.unit==TimeUnit.DAYS,when=arg2<1", [3]),
        ("arg1==1.5", []),
        ("arg0.name=='ann || bob'", []),
        ("arg0~Customer", [3, 0]),
    ],
)
def test_conditions(any_jdk, conditions, counts):
    assert [call["arguments"][1] for call in trace(any_jdk, f"trace=*Orders.place,when={conditions}", "place")] == counts


@pytest.mark.parametrize(
    "option, message",
    [
        ("--show=request.uri", "starts with this"),
        ("--show=arg0.getName()", "runs no method"),
        ("--when=arg0", "put quotes around it"),
        ("--when=arg0>many", "need a number"),
        ("--when=arg0 != a && arg0 != b", "one comparison"),
        ('--when=arg0 == "a" || arg0 == "b"', "one comparison"),
        ("--when=arg0 > 1 AND arg0 < 5", "one comparison"),
        ("--when=arg0 == arg1.name", "not with another path"),
        ("--label=a.B.c:return.x", "when the call begins"),
        ("--show=arg0", "give trace=PATTERN too"),
    ],
)
def test_bad_paths(option, message):
    assert message in jstk("record", 0, option, status=2).stderr


@pytest.mark.parametrize("when", ["launch", "attach"])
@pytest.mark.every_build
def test_interface_means_its_implementations_from_their_first_call(jdk, when):
    calls = trace(jdk, "trace=jstk.test.Orders$Store.save,show=this.path", "save", when, ["6"])
    assert [(call["class"][17:], call["values"]["this.path"]) for call in calls] == [("Disk", "/disk"), ("Cloud", "/cloud")]


@pytest.mark.usually("jdk11")
def test_implementation_that_loads_inside_another_agents_change_is_counted_as_late(jdk):
    with zipfile.ZipFile("meddler.jar", "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", "Premain-Class: jstk.test.Meddler\nCan-Retransform-Classes: true\n")
    tracing = agent("out.json,dump=off,events=none,trace=jstk.test.Orders$Store.save")
    with jdk.start(["-javaagent:meddler.jar", tracing], "Orders") as program:
        program.expect()
        assert program.ask("meddle") == ["2"]
        # No further class loads, so the agent has to catch up by itself.
        wait_for(lambda: program.ask("cloud") == [] and read_records("out.json", "call"))
        program.finish()
    assert read_records("out.json")[-1]["late_classes"] == 1 and "Orders$Cloud loaded while" in notices()[0]


def shape_of(node):
    return [(callee["method"], callee["count"], *shape_of(callee)) for callee in node.get("callees", [])]


@pytest.mark.parametrize("when", ["launch", "attach"])
@pytest.mark.every_build
def test_call_tree(jdk, when):
    (call,) = trace(jdk, "trace=*Till.checkout,calltree=3", "checkout", when, ["2"])
    assert shape_of(call) == [
        ("save", 1, ("save", 1)),
        ("price", 3, *[("lookUp", 3, ("sleep", 3))] * 2),
        ("inherited", 1, ("sleep", 1, ("sleep", 1))),
        ("refuse", 1, ("<init>", 1)),
    ]
    price = call["callees"][1]
    source = (PROJECT / "java-tests/workloads/jstk/test/Orders.java").read_text().splitlines()
    assert "price();" in source[price["line"] - 1] and 30e6 <= price["total_ns"] <= call["duration_ns"]
    assert re.search(
        r"% +[\d.]+ ms  jstk.test.Orders\$Till.price, 3 times, at line \d+\n +[\d.]+% .*lookUp", jstk("print", "out.json").stdout
    )


def test_nested_calls_print_as_a_tree(any_jdk):
    trace(any_jdk, "trace=*Till.checkout+*Till.price+*Till.lookUp,stacks=off", "checkout", output=["2"])
    lines = jstk("print", "out.json", "--type=call").stdout.splitlines()
    shape = [(len(line) - len(line.lstrip()), re.search(r"Till\.(\w+)", line)[1]) for line in lines]
    assert shape == [(0, "checkout"), *[(4, "price"), (8, "lookUp"), (8, "lookUp")] * 3]


def test_object_in_place_of_a_value_is_told(any_jdk):
    assert trace(any_jdk, "trace=*Orders.place,when=arg0!=null,when=arg0==ann", "place") == []
    assert any("Customer is neither text nor a number" in message for message in notices())


def test_interface_with_a_wildcard_says_what_to_write(any_jdk):
    trace(any_jdk, "trace=*$Store.save", "save", output=["6"])
    assert "write its class in full" in " ".join(notices())
