"""Leaks outside the heap, in a running JVM and in its history."""
import json
import re
import time

import pytest

from browser import evaluate
from footprint import cgroup, footprint, memory_of
from histories import pieces_in, records_in
from jvms import TESTS, agent, jstk, read_records, wait_for

LEAKS = {
    "descriptors": ("descriptor_leak", ["leak descriptors 400"], r"\d+ descriptors of /dev/zero", "readPrices"),
    "threads": ("thread_leak", ["leak threads 220"], r"threads named pool-\*-thread-\*, in \d+ pools", "sendMail"),
    "native": ("native_leak", ["malloc_used 150", "leak native 0"], "from malloc.*have grown by", "decodeImage"),
    "freed": ("malloc_retention", ["malloc_free 150"], "freed blocks that malloc keeps", ""),
    "loaders": ("class_leak", ["metaspace 30"], r"480 loaders.*held by static jstk.test.Footprint.KEPT\[\]", ""),
}


def findings_of(*arguments, **options):
    return json.loads(jstk("why", *arguments, "--format=json", **options).stdout)["findings"]


@pytest.mark.usually("jdk8-descriptors", "jdk25-threads", "jdk17-native", "jdk21-freed", "jdk11-loaders")
@pytest.mark.parametrize("leak", LEAKS)
def test_leak_is_found_with_its_code(jdk, leak):
    kind, orders, summary, method = LEAKS[leak]
    with footprint(jdk, orders=orders) as jvm:
        (finding,) = findings_of(jvm.pid)
    assert finding["kind"] == kind and re.search(summary, finding["summary"]), finding
    assert method in finding["summary"] + str(finding.get("places"))


def test_what_is_large_and_steady_or_garbage_is_no_leak(any_jdk):
    with footprint(any_jdk, "-XX:MetaspaceSize=1g", orders=["metaspace 30", "drop", "malloc_used 150", "leak nothing 0"]) as jvm:
        screen = jstk("why", jvm.pid).stdout
    assert screen.startswith("Nothing found") and "have taken" not in screen and "taken from malloc" in screen, screen


def test_idle_threads_are_a_leak_only_once_nothing_can_reach_them(jdk):
    with footprint(jdk, orders=["sessions 600"]) as jvm:
        assert findings_of(jvm.pid) == []
        jvm.ask("drop")
        (finding,) = findings_of(jvm.pid)
    # A stale slot in a frame of the main thread may keep the last few.
    assert finding["kind"] == "thread_leak" and re.search("(59.|600) of them wait", finding["summary"])


def test_direct_buffers_have_a_holder_or_are_garbage(any_jdk):
    with footprint(any_jdk, "-XX:MaxDirectMemorySize=160m", orders=["direct 150"]) as jvm:
        (held,) = memory_of(jvm.pid)["findings"]
        jvm.ask("drop")
        (dropped,) = memory_of(jvm.pid)["findings"]
    assert "held by static jstk.test.Footprint.KEPT[]" in held["summary"]
    assert "150.0 MB of them are garbage" in dropped["summary"]


def test_growth_has_its_speed_and_its_stack(any_jdk):
    with footprint(any_jdk, orders=["leak native 0"]) as jvm:
        memory = memory_of(jvm.pid, "-d", "2s")
    grown = max(memory["parts"], key=lambda part: part["grown_bytes"])
    origin = memory["origins"][0]
    assert grown["name"] == "malloc_used" and origin["bytes"] == pytest.approx(grown["grown_bytes"], rel=0.35)
    assert "jstk.test.Footprint.decodeImage" in origin["frames"]


def test_what_the_agent_takes_is_no_growth(any_jdk):
    with footprint(any_jdk, "-Xint", "-XX:+UseSerialGC") as jvm:
        table = jstk("memory", jvm.pid, "-d", "500ms").stdout
    # The JVM may not yet have closed the attach's connection at the first reading.
    assert re.search(r"\+0 threads, (\+0|-1) descriptors", table), table


def test_growth_without_its_code_is_incomplete(any_jdk):
    with footprint(any_jdk, "-XX:+DisableAttachMechanism") as jvm:
        result = jstk("memory", jvm.pid, "-d", "300ms", status=1)
        jstk("memory", jvm.pid, "-d", "300ms", "--force")
    assert "the code that allocates is not shown" in result.stderr and "GROWTH" in result.stdout


def test_only_what_stays_is_unclosed(jdk):
    with footprint(jdk, orders=["leak nothing 1", "leak descriptors 1", "leak threads 1"]) as jvm:
        jstk("record", jvm.pid, "--unclosed", "-d", "1s", "-o", "out.json")
    stacks = jstk("report", "out.json", "--profile=unclosed", "--format=collapsed").stdout.splitlines()
    names = "readPrices", "sendMail", "closeProperly"
    counts = {name: sum(int(line.split()[-1]) for line in stacks if name in line) for name in names}
    opened = len(read_records("out.json", "open"))
    assert counts["readPrices"] > 5 and counts["sendMail"] > 3 and counts["closeProperly"] <= 1
    assert opened > 2 * sum(counts.values())


def readings_in(folder):
    return [record for piece in pieces_in(folder) for record in records_in(piece) if record["type"] == "memory"]


def test_history_says_what_had_grown_before_the_kernel_killed(any_jdk):
    with cgroup("memory", {"memory.limit_in_bytes": 220 << 20, "memory.swappiness": 0}) as enter:
        with footprint(any_jdk, "-Xmx32m", agent("history=kept"), orders=["leak native 0"], preexec_fn=enter) as jvm:
            assert jvm.process.wait(60) == -9
    findings = {finding["kind"]: finding for finding in findings_of("kept", status=None)}
    assert re.search("stops without an end.*of its 220.0 MB.*from malloc, which grew by", findings["memory_limit"]["summary"])
    jstk("report", "kept", "-o", "page.html", status=None)
    lanes = evaluate("page.html", "return Object.fromEntries(lanes.map(({title, values}) => [title, Math.max(...values)]))")
    assert lanes["Resident"] > lanes["malloc_used"] > 120 << 20


def test_history_of_a_steady_jvm_has_no_finding(any_jdk):
    with footprint(any_jdk, agent("history=kept"), orders=["malloc_used 150"]) as jvm:
        wait_for(lambda: time.sleep(0.3) or len(readings_in("kept")) > 1)
        outside = memory_of(jvm.pid)
        assert jstk("why", "kept", status=None).stdout.startswith("Nothing found")
    inside = readings_in("kept")[-1]
    for ours, theirs in zip(inside["parts"], outside["parts"], strict=True):
        assert ours["bytes"] == pytest.approx(theirs["bytes"], abs=4 << 20), ours["name"]


def test_jvms_own_memory_goes_by_its_purpose(any_jdk):
    source = TESTS / "src/jstk/test/Footprint.java"
    javac = [any_jdk.tool("java"), "-m", "jdk.compiler/com.sun.tools.javac.Main", "-d", ".", source]
    jstk("record", "--nativemem=16k", "-o", "out.json", "--", *javac)
    report = jstk("report", "out.json", "--profile=nativeleak").stdout
    ranked, rest = report.split("Allocators")
    assert "Growing memory" not in report and "[JVM: classes]" in ranked and "[JVM: compiled code]" in ranked, report
    assert "arenas" not in ranked and "passing arenas, left out" in rest
