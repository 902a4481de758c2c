"""Virtual threads and their carriers."""
import json
import os
from pathlib import Path

import pytest

from dumps import deadlocks, labels, thread_named
from jvms import COMMAND, Program, agent, await_records, counts_in, jstk, jstk_dump, read_records

FLAGS = [
    "--add-opens=java.base/java.lang=ALL-UNNAMED",
    "-Djdk.virtualThreadScheduler.parallelism=4",
    "-Xmx200m",
    "-XX:CompileCommand=quiet",
    "-XX:CompileCommand=dontinline,*::outOfLine*",
]
HEAPS = [
    "+UseG1GC",
    "+UseSerialGC",
    "+UseParallelGC",
    "+UseZGC",
    "+UseZGC +ZGenerational",
    "+UseShenandoahGC",
    "-UseCompressedOops",
    "+UseCompactObjectHeaders",
]


def run(jdk, heap, case):
    flags = [f"-XX:{flag}" for flag in heap.split()]
    if not jdk.accepts(*flags) or (jdk.version > 21 and "ZGenerational" in heap):
        pytest.skip(f"this JDK {jdk.version} has no {heap}")
    jdk.run([agent("out.json,dump=off,events=none"), *FLAGS, *flags], "VirtualThreads", case)
    return read_records("out.json")[-1]


@pytest.mark.parametrize("heap", HEAPS)
@pytest.mark.every_build
def test_mounted_thread_and_carrier_equal_hotspot(loom_jdk, heap):
    assert run(loom_jdk, heap, "mounted")["jvm_fallbacks"] == {}
    (dump,) = read_records("out.json", "dump")
    for name in ("held-0", "held-5000"):
        thread = thread_named(dump, name)
        carrier = thread_named(dump, thread["carrier"])
        assert thread["virtual"] and (thread["tid"], thread["end"], carrier["end"]) == (carrier["tid"], "root", "root")
        assert labels(thread).count("jstk.test.VirtualThreads.outOfLineDescend") == 301
        assert labels(thread)[-1] == "jdk.internal.vm.Continuation.enter"
        assert labels(carrier)[:2] == ["jdk.internal.vm.Continuation.run", "java.lang.VirtualThread.runContinuation"]


@pytest.mark.parametrize("heap", ["+UseG1GC", "+UseZGC", "+UseZGC +ZGenerational", "+UseShenandoahGC"])
@pytest.mark.every_build
@pytest.mark.usually("G1GC", r"jdk25-\+UseZGC]")
def test_unmounted_threads_and_their_states_equal_hotspot(loom_jdk, heap):
    assert run(loom_jdk, heap, "unmounted")["jvm_fallbacks"] == {}


def switch(jdk, mode, *arguments):
    flags = [agent("out.json,dump=off,events=none"), *FLAGS, "-Djdk.virtualThreadScheduler.parallelism=2", mode]
    counts = counts_in(jdk.run(flags, "Switching", *arguments).stdout)
    # JDK 21.0.0 tells of no class that is loaded in mid-switch, so its methods get their ids late.
    assert set(read_records("out.json")[-1]["jvm_fallbacks"]) <= ({"no_method_id"} if jdk.version == 21 else set())
    return counts


@pytest.mark.parametrize("mode", ["-Xint", "-Xmixed", "-Xcomp"])
@pytest.mark.every_build
@pytest.mark.usually("jdk21--Xint", "jdk27--Xmixed")
def test_suspended_threads_and_their_carriers_equal_hotspot(loom_jdk, mode):
    counts = switch(loom_jdk, mode, "suspended", os.environ.get("JSTK_SUSPENDED_STACKS", 20_000))
    print(counts)
    assert counts["innermost methods"] > 5 and counts["carrier stacks"] > 1000


@pytest.mark.every_build
@pytest.mark.usually(r"jdk(21|27)\]")
def test_list_of_threads_that_never_rest_needs_no_function_of_the_jvm(loom_jdk):
    switch(loom_jdk, "-Xmixed", "listed", 10_000)


def test_thread_that_is_still_attaching_gets_hotspots_error(jdk):
    if jdk.version == 8:
        pytest.skip("this JDK 8 has no allocation sampler")
    counts = counts_in(jdk.run([agent(), "-XX:-UseTLAB"], "Switching", "attaching").stdout)
    assert counts["samples"] > 0 and (jdk.version != 21 or counts["refused"] > 0)


@pytest.mark.parametrize("heap", ["+UseG1GC", "+UseZGC"])
@pytest.mark.every_build
def test_switching_shows_no_transition_and_no_mixed_stack(loom_jdk, heap):
    stats = run(loom_jdk, heap, "switching")
    assert stats["api_calls"] >= 1000 and stats["jvm_fallbacks"] == {}, stats


@pytest.mark.parametrize("heap", ["-XX:+UseG1GC", "-XX:+UseZGC"])
@pytest.mark.every_build
def test_command_lists_unmounted_threads_and_their_deadlocks(loom_jdk, heap):
    with loom_jdk.start([agent("out.json,dump=off"), *FLAGS, heap], "VirtualThreads", "parked") as program:
        program.expect()
        dumps = [jstk_dump(program.pid), jstk_dump(program.pid, "--force")]
        loom_jdk.jcmd(program.pid, "Thread.dump_to_file", "-format=json", "jcmd.json")
        program.finish()
    containers = json.loads(Path("jcmd.json").read_text())["threadDump"]["threadContainers"]
    known = {int(thread["tid"]) for container in containers for thread in container["threads"]}
    for dump in dumps:
        virtual = [thread for thread in dump["threads"] if thread.get("virtual")]
        assert len(virtual) == 706 and {thread["id"] for thread in virtual} <= known
        assert {thread["end"] for thread in virtual} == {"root"}
        assert labels(thread_named(dump, "deep")).count("jstk.test.VirtualThreads.outOfLineDescend") == 301
        assert (thread_named(dump, "pooled")["state"], thread_named(dump, "pooled")["tid"]) == ("WAITING", None)
        assert deadlocks(dump) == [["lock-0", "lock-1"], ["monitor-2", "monitor-3"]]
    assert "pooled" not in [thread["name"] for thread in read_records("out.json", "dump")[0]["threads"]]


@pytest.mark.usually()
def test_no_thread_is_lost_unsaid_while_zgc_moves_them(loom_jdk):
    with loom_jdk.start([*FLAGS, "-XX:+UseZGC"], "VirtualThreads", "moving") as program:
        program.expect()
        dumps = [jstk_dump(program.pid, "--force", status=None) for _ in range(60 if os.environ.get("JSTK_THOROUGH") else 5)]
    whole = [dump for dump in dumps if not dump.get("virtual_threads_missing")]
    assert len(whole) > len(dumps) / 2
    assert {sum("virtual" in thread for thread in dump["threads"]) for dump in whole} == {3000}


def test_profile_of_virtual_threads_takes_no_jvmti(loom_jdk):
    """The agent has to attach a thread to the JVM to get an environment."""
    with loom_jdk.start([agent(), "-Xlog:os+thread=info:threads.log"], "TakingTurns") as program:
        program.expect()
        attached = Path("threads.log").read_text().count("Thread attached")
        result = jstk("record", program.pid, "-d", "1500ms", "--cpu", "--wall", "-o", "out.collapsed")
        assert "leaves JVMTI off" in result.stderr and "TakingTurns.lambda$start" in Path("out.collapsed").read_text()
        for output in ("out.json", "out.html"):
            assert "add --events=gc" in jstk("record", program.pid, "-d", "300ms", "--cpu", "--nativemem", "-o", output).stderr
        assert Path("threads.log").read_text().count("Thread attached") == attached
        jstk("record", program.pid, "-d", "300ms", "--events=gc", "-o", "out.json")
        assert Path("threads.log").read_text().count("Thread attached") > attached


def test_program_without_virtual_threads_gets_its_events_and_no_notice(loom_jdk):
    with loom_jdk.start(["-Xmn4m"], "Workloads", "Javac") as program:
        program.expect()
        assert "JVMTI" not in jstk("record", program.pid, "-d", "1500ms", "--cpu", "-o", "out.json").stderr
    assert read_records("out.json", "gc")


def test_virtual_threads_that_are_left_out_are_not_charged_to_their_carriers(loom_jdk):
    with loom_jdk.start([agent()], "TakingTurns") as program:
        program.expect()
        jstk("record", program.pid, "-d", "300ms", "--wall=5ms", "--threads=ForkJoinPool*+main", "-o", "out.collapsed")
    stacks = Path("out.collapsed").read_text()
    assert "TakingTurns.main" in stacks and "TakingTurns.left" not in stacks


def test_jvm_exits_cleanly_under_samplers_that_have_no_jvmti(loom_jdk):
    for _ in range(3):
        with loom_jdk.start([agent()], "TakingTurns") as program:
            program.expect()
            options = ["--cpu=1ms", "--wall=1ms", "--events=none", "--dump=off", "-o", "out.json"]
            Path("out.json").unlink(missing_ok=True)
            with Program([COMMAND, "record", str(program.pid), *options]) as recorder:
                await_records("out.json", "sample")
                program.finish()
                recorder.finish()
        assert read_records("out.json", "dump")[-1]["reason"] == "exit"
