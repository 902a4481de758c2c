"""`tasks`, `entry.` paths, and scopes that another thread closes."""
import contextlib
import os
import re
import signal

import pytest

from jvms import CLASS_PATH, COMMAND, Program, await_records, jar, jstk, read_records

STEP = "--trace=jstk.test.Tasks.step"
LIBRARIES = "netty-common netty-transport netty-buffer jetty9-util rxjava reactive-streams".split()


@contextlib.contextmanager
def recorded(jdk, *options):
    """The recording begins when the JVM's pools are idle."""
    path = os.pathsep.join([CLASS_PATH, *(str(jar(name)) for name in LIBRARIES)])
    with jdk.start(["-Xverify:all", "-XX:TieredStopAtLevel=1", "-cp", path], "Tasks", "libraries") as jvm:
        jvm.expect()
        with Program([COMMAND, "record", str(jvm.pid), "-o", "out.json", *options]) as command:
            await_records("out.json", "match")
            yield jvm
            command.process.send_signal(signal.SIGINT)
            command.finish()
        assert "not traced" not in command.stderr()
        jvm.ask("travel")


def wrong_labels():
    calls = read_records("out.json", "call")
    return len(calls), [call["arguments"] for call in calls if call.get("labels", {}).get("request") != call["arguments"][1]]


@pytest.mark.every_build
def test_labels_go_with_tasks(jdk):
    with recorded(jdk, "--tasks", STEP) as jvm:
        jvm.ask("travel")
        jvm.ask("identity")
    assert wrong_labels() == (30 * (12 + (jdk.version >= 21)), [])


def test_without_the_option_they_stay(any_jdk):
    with recorded(any_jdk, STEP) as jvm:
        jvm.ask("travel")
    assert len(wrong_labels()[1]) == 20 * 13


def test_time_in_queues_and_the_tasks_of_a_call(any_jdk):
    with recorded(any_jdk, "--tasks", "--trace=jstk.test.Tasks.checkOut") as jvm:
        waited = int(jvm.ask("queue")[0])
        jvm.ask("call")
    stacks = jstk("report", "out.json", "--profile=queue", "--format=collapsed").stdout.splitlines()
    assert sum(int(line.split()[-1]) for line in stacks if "queueUp" in line) == pytest.approx(waited, rel=0.03)
    (call,) = read_records("out.json", "call")
    first, second = call["tasks"]
    assert first["ran_ns"] >= 2e8 and second["queued_ns"] >= 1.5e8 and second["ran_ns"] >= 1e8
    assert second["after_ns"] + second["queued_ns"] + second["ran_ns"] <= call["duration_ns"]
    assert re.search(r"a task from jstk.test.Tasks.checkOut:\d+ waited \d+ ms in a queue", jstk("print", "out.json").stdout)


def test_scope_that_another_thread_closes_takes_no_other_label(any_jdk):
    with recorded(any_jdk, STEP) as jvm:
        jvm.ask("elsewhere")
    assert wrong_labels() == (61, [])


def test_thread_sets_its_labels_aside_for_the_task_of_another(any_jdk):
    with recorded(any_jdk, "--tasks", STEP) as jvm:
        jvm.ask("help")
    assert wrong_labels() == (3, [])


def test_entry_paths_have_the_value_from_before_the_call(any_jdk):
    paths = ["--show=entry.arg0.state", "--show=arg0.state", "--when=entry.arg0.state >= 2"]
    with recorded(any_jdk, "--trace=jstk.test.Tasks.ship", *paths) as jvm:
        jvm.ask("ship")
    values = [call["values"] for call in read_records("out.json", "call")]
    assert values == [{"entry.arg0.state": state, "arg0.state": state + 1} for state in (2, 3)]
    assert "no result when it begins" in jstk("record", "1", STEP, "--show=entry.return", status=2).stderr


def test_shared_runnable_behind_a_backlog_gets_no_false_times(any_jdk):
    with any_jdk.start([], "Tasks") as jvm:
        jvm.expect()
        jvm.ask("backlog")
        result = jstk("record", jvm.pid, "--tasks", "-d", "2s", "-o", "out.json")
    # The first submission looks like that of any other task.
    assert len(read_records("out.json", "task")) <= 1 and "were not followed" in result.stderr
