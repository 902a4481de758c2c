"""alloc, live and nativemem, against what the program knows that it has allocated."""
import contextlib
import re
from collections import Counter
from pathlib import Path

import pytest

from jvms import Program, agent, counts_in, jstk, read_records
from profiles import (
    ALLOCATORS,
    COLLECTORS,
    START_US,
    collapsed,
    collector_flags,
    made_up_records,
    preloading,
    recording,
    resolved,
    samples_in,
    write_lines,
)


def amounts(stacks, methods):
    """Without what the JVM allocates to load and compile them."""
    of_jvm = "^(?!.*(Unsafe_Allocate|Unsafe.allocateMemory0?;os::malloc)).*(os::|Arena|Runtime::)"
    own = Counter({frames: size for frames, size in stacks.items() if not re.search(of_jvm, ";".join(frames))})
    return {method: samples_in(own, f"jstk.test.Allocations.{method}") for method in methods}


@pytest.mark.parametrize("collector", COLLECTORS)
@pytest.mark.usually("G1", "jdk8-Parallel", "jdk17-Parallel", "jdk25-Z")
@pytest.mark.every_build
def test_alloc_is_fair_to_small_and_large_objects(jdk, collector):
    with jdk.start(collector_flags(jdk, collector) + ["-XX:-FastTLABRefill"] * (jdk.version < 11), "Allocations") as program:
        program.expect()
        program.ask("")
        with recording(program, "--alloc=128k"):
            truth = counts_in("\n".join(program.ask("alloc")))
        assert program.finish() == ""
    # Without compressed class pointers, an array's header has 8 bytes more.
    small_size = 72 if collector == "Z" and jdk.version < 15 else 64
    small_count = truth["small"] / 64
    truth["small"] = small_count * small_size
    stacks = collapsed("out.json", "--profile=alloc")
    assert amounts(stacks, truth) == pytest.approx(truth, rel=0.1)
    tops = {frames[-2:] for frames, size in stacks.items() if size > stacks.total() / 50}
    assert tops == {
        ("jstk.test.Allocations.small", "long[]"),
        ("jstk.test.Allocations.medium", "int[]"),
        ("jstk.test.Allocations.large", "byte[]"),
        ("Java_jstk_test_Allocations_newArray", "byte[]"),
    }
    small = [record for record in read_records("out.json", "alloc") if record["size"] == small_size]
    assert sum(record["objects"] for record in small) == pytest.approx(small_count, rel=0.1)


@pytest.mark.parametrize("collector", ["G1", "Parallel"])
@pytest.mark.usually("jdk8")
def test_alloc_is_fair_to_a_thread_that_fills_no_buffer_between_collections(jdk, collector):
    flags = [*collector_flags(jdk, collector), "-Xms1g", *["-XX:-FastTLABRefill"] * (jdk.version < 11)]
    with jdk.start(flags, "Allocations") as program:
        program.expect()
        program.ask("")
        with recording(program, "--alloc=32k"):
            truth = counts_in("\n".join(program.ask("collect")))
    assert amounts(collapsed("out.json", "--profile=alloc"), truth) == pytest.approx(truth, rel=0.1)


@pytest.mark.parametrize("start", ["launch", "attach"])
@pytest.mark.usually("jdk17", "jdk8-attach")
def test_alloc_counts_what_goes_into_a_large_buffer(jdk, start):
    at_launch = [agent("out.json,alloc,dump=off")] * (start == "launch")
    with jdk.start(["-XX:+UseSerialGC", "-Xmx4g", "-Xmn3g", *at_launch], "HeapHabits") as program:
        program.expect()
        with contextlib.nullcontext() if at_launch else recording(program, "--alloc"):
            program.ask("trickle")
        program.finish()
    assert collapsed("out.json", "--thread=main", status=None).total() == pytest.approx(60e6, rel=0.25)


@pytest.mark.usually("jdk11")
def test_alloc_has_the_right_total_from_a_threads_first_samples(jdk):
    """JDK 11 samples objects of about the interval's size too often. Many threads even out chance."""
    with jdk.start(["-XX:+UseSerialGC", "-Xmx4g", "-Xmn3g", agent("out.json,alloc,dump=off")], "HeapHabits") as program:
        program.expect()
        program.ask("trickles")
        program.finish()
    assert collapsed("out.json", "--thread=trickle", status=None).total() == pytest.approx(1200e6, rel=0.13)


@pytest.mark.parametrize("tier", [1, 4])
@pytest.mark.usually("jdk8")
def test_alloc_has_the_right_total_where_code_allocates_without_the_jvm(jdk, tier):
    with jdk.start(["-XX:+UseParallelGC", f"-XX:TieredStopAtLevel={tier}"], "HeapHabits") as program:
        program.expect()
        with recording(program, "--alloc"):
            program.ask("halves")
    stacks = collapsed("out.json", status=None)
    first, second = (samples_in(stacks, f"jstk.test.HeapHabits.{name}") for name in ("first", "second"))
    assert stacks.total() == pytest.approx(1024e6, rel=0.15) and max(first, second) < 512e6 * 1.2


def test_recordings_share_the_sampler_and_each_has_its_own_interval(jdk):
    """The history has each source too. The JVM samples at the shorter interval only while the command records."""
    history = agent("history=h,alloc=2m,lock,nativemem,dump=off,events=none")
    with jdk.start([history, "-XX:+UseG1GC"], "Allocations") as program:
        program.expect()
        program.ask("")
        with recording(program, "--alloc=128k", "--lock", "--nativemem=64k", alone=False):
            truth = counts_in("\n".join(program.ask("alloc")))
            native = counts_in("\n".join(program.ask("native")))
        program.ask("alloc")
        program.finish()
    assert amounts(collapsed("out.json", "--profile=alloc"), truth) == pytest.approx(truth, rel=0.1)
    twice = {method: 2 * size for method, size in truth.items()}
    assert amounts(collapsed("h", "--profile=alloc"), truth) == pytest.approx(twice, rel=0.2)
    assert len(resolved("h", "alloc")) < len(read_records("out.json", "alloc")) / 4
    for path in ("out.json", "h"):
        assert amounts(collapsed(path, "--profile=nativeleak"), ["leakByNew"]) == pytest.approx(
            {"leakByNew": native["leakByNew"]}, rel=0.3
        )


@pytest.mark.parametrize("collector", COLLECTORS)
@pytest.mark.usually("G1", "jdk11-Parallel", "jdk(17|25)-Z")
@pytest.mark.every_build
def test_live_tells_a_leak_from_a_cache_and_from_garbage(jdk, collector):
    with jdk.start([*collector_flags(jdk, collector), agent("out.json,live,alloc=16k,dump=off")], "Allocations") as program:
        program.expect()
        truth = counts_in("\n".join(program.ask("live")))
        program.finish()
    if jdk.version < 11:
        assert "live needs JDK 11" in program.stderr() and collapsed("out.json").total() > 0
        return
    stacks = collapsed("out.json", "--profile=live")
    assert amounts(stacks, truth) == pytest.approx(truth, rel=0.1)
    garbage = {frames[-2:] for frames in collapsed("out.json", "--profile=alloc")} - {frames[-2:] for frames in stacks}
    assert ("jstk.test.Allocations.litter", "short[]") in garbage
    text = jstk("report", "out.json", "--profile=live").stdout
    assert re.search(r"\.leak  int\[\].* still growing\n.*\.fillCache  long\[\].* no longer growing\n", text), text


def test_live_without_a_collection_says_so(any_jdk):
    # The JVM begins to sample a thread at its next allocation buffer, so those are kept small.
    with any_jdk.start(["-XX:+UseSerialGC", "-Xmn900m", "-XX:TLABSize=256k", "-XX:-ResizeTLAB"], "Allocations") as program:
        program.expect()
        with recording(program, "--live", "--alloc=16k"):
            program.ask("litter")
    assert "no collection came" in jstk("report", "out.json", "--profile=live", status=1).stdout


def test_live_follows_a_bounded_number_of_objects_without_bias(any_jdk):
    with any_jdk.start([agent("out.json,live,alloc=2k,depth=3,dump=off")], "Allocations") as program:
        program.expect()
        truth = counts_in("\n".join(program.ask("live")))
        program.finish()
    last = read_records("out.json", "census")[-1]
    assert sum(record["samples"] for record in read_records("out.json", "live")[-last["records"]:]) <= 32768
    assert amounts(collapsed("out.json", "--profile=live", status=None), truth) == pytest.approx(truth, rel=0.1)


@pytest.mark.parametrize("allocator", ALLOCATORS)
@pytest.mark.usually("jdk(8|25)-glibc", "jdk17")
def test_nativemem_finds_each_leak_and_no_freed_block(jdk, allocator):
    with Program(preloading(allocator) + jdk.command([], "Allocations")) as program:
        program.expect()
        with recording(program, "--nativemem=16k"):
            truth = counts_in("\n".join(program.ask("native")))
            assert program.ask("hooked") == ["true"]
        assert program.ask("hooked") == ["false"] and program.ask("native") and program.finish() == ""
    freed = {"allocateAndFree": 400 * 8 << 16, "closeDeflater": 400 * 268_000}
    allocated = {**truth, **freed, "leakByMapping": 2 * truth["leakByMapping"]}
    assert amounts(collapsed("out.json", "--profile=nativemem"), allocated) == pytest.approx(allocated, rel=0.1)
    leaks = collapsed("out.json", "--profile=nativeleak")
    assert amounts(leaks, truth) == pytest.approx(truth, rel=0.1) and amounts(leaks, freed) == dict.fromkeys(freed, 0)
    assert ("Java_jstk_test_Allocations_leakByMalloc", "malloc") in {frames[-2:] for frames in leaks}
    assert "no_stack_room" in {record["end"] for record in resolved("out.json", "nativemem")}


def test_imports_that_another_tool_has_made_writable_stay_so(any_jdk):
    with any_jdk.start([], "Allocations") as program:
        program.expect()
        program.ask("write")
        jstk("record", program.pid, "--nativemem", "-d", "100ms", "-o", "out.json")
        assert program.ask("write") == [] and program.finish() == ""


def test_record_makes_the_profile_that_is_asked_for(any_jdk):
    def record(*flags):
        return jstk("record", *flags, "--", *any_jdk.command([], "Workloads", "Sqlite", 1))

    record("--alloc=16k", "-o", "a.html")
    assert '"title":"alloc: ' in Path("a.html").read_text()
    lines = record("--profile=nativemem", "--nativemem=16k", "--format=collapsed", "--include=sqlite", "--by-thread").stdout
    assert lines.count("[main];") > 0 and all("sqlite" in line.lower() for line in lines.splitlines() if ";" in line)
    assert "need one" in jstk("record", 1, "--lines", "-o", "out.json", status=2).stderr


@pytest.mark.parametrize("collector", [*COLLECTORS, "Serial", "Shenandoah"])
@pytest.mark.usually("G1", "jdk(8|25)", "jdk21-Z")
@pytest.mark.every_build
def test_pauses_have_the_heap_that_the_jvm_logs(jdk, collector):
    log = ["-Xloggc:gc.log"] if jdk.version == 8 else ["-Xlog:gc:gc.log"]
    log += ["-XX:+IgnoreUnrecognizedVMOptions", "-XX:-ScavengeBeforeFullGC"] * (jdk.version < 25)
    with jdk.start([*collector_flags(jdk, collector), *log, agent("out.json,dump=off")], "Allocations") as program:
        program.expect()
        program.ask("live")
        program.finish()
    last = read_records("out.json", "gc")[-1]
    sizes = re.findall(r"(\d+)([KM])(?:\(\d+%\))?->(\d+)([KM])", Path("gc.log").read_text())[-1]
    before, after = (int(sizes[i]) << {"K": 10, "M": 20}[sizes[i + 1]] for i in (0, 2))
    if collector in ("Z", "Shenandoah"):
        # They free memory between their pauses.
        assert 100 << 20 < last["heap_after"] < 1 << 30
    else:
        assert (last["heap_before"], last["heap_after"]) == pytest.approx((before, after), abs=3 << 20)


@pytest.mark.parametrize(
    "samples, youngest, verdict",
    [(1, 8, ""), (3, 8, ""), (30, 8, ", grew for 8.00 s and may go on"), (1, 15, ""), (30, 15, ", no longer growing")],
)
def test_few_old_samples_do_not_acquit_a_leak(samples, youngest, verdict):
    threads = ["a", "b", "c"]
    *definitions, _ = made_up_records([("main", 1, ["keep"])])
    end = {"time_us": START_US + 20 * 10**6}
    ages = {"youngest_ns": youngest * 10**9, "oldest_ns": 16 * 10**9, "samples": samples}
    rows = [{"type": "live", **end, "thread": name, "class": "int[]", "bytes": 1 << 20, "stack": 0, **ages} for name in threads]
    census = {"type": "census", **end, "of": "live", "since_us": START_US, "records": len(rows)}
    assert f"16.0 s old{verdict}\n" in jstk("report", write_lines("in.jsonl", [*definitions, census, *rows])).stdout


def test_filters_take_an_array_class_as_the_class_histogram_spells_it():
    *definitions, sample = made_up_records([("main", 1, ["make"])])
    rows = [{**sample, "type": "alloc", "class": name, "bytes": 8, "objects": 1} for name in ("byte[]", "a.B[][]", "a.B")]
    write_lines("in.jsonl", definitions + rows)
    assert collapsed("in.jsonl", "--include=[B") == {("C.make", "byte[]"): 8}
    assert collapsed("in.jsonl", "--exclude=[B", "--exclude=[[La.B;") == {("C.make", "a.B"): 8}
