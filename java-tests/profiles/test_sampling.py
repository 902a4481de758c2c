"""cpu and wall against the program's own clocks, and perfmap and jitdump against perf."""
import ctypes
import os
import re
import struct
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from dumps import has_in_order
from jvms import PATIENCE, TESTS, agent, await_records, counts_in, environment, jstk, read_records
from profiles import INLINING, collapsed, resolved, samples_in
from tools import require_tool


def run_splits(jdk, options, *arguments):
    with jdk.start([agent(f"out.json,dump=off,{options}"), *INLINING], "Splits", *arguments) as program:
        program.expect()
        # An emulated machine takes seconds over the first names, and sees no new thread meanwhile.
        await_records("out.json", "sample")
        program.send("go")
        return counts_in(program.finish())


def share(first, second):
    return 10000 * first / (first + second)


def skip_unless_kernel_allows(clock):
    """By a perf event of the test's own on the task clock, which counts in the kernel too."""
    event = struct.pack("IIQ", 1, 128, 1).ljust(128, b"\0")
    descriptor = ctypes.CDLL(None).syscall(298, event, 0, -1, -1, 0)
    if descriptor >= 0:
        os.close(descriptor)
    release = tuple(map(int, re.findall(r"\d+", os.uname().release)[:2]))
    if clock == "perf" and (descriptor < 0 or release < (6, 1)):
        pytest.skip("this kernel gives this user no perf events that send a signal")


@pytest.mark.parametrize("clock", ["perf", "timer"])
def test_cpu_splits_come_out_within_two_points(any_jdk, clock):
    skip_unless_kernel_allows(clock)
    truth = run_splits(any_jdk, f"cpu=1ms,cpuclock={clock}", "cpu")
    assert read_records("out.json")[0]["cpu_clock"] == clock
    inlining, mixing, busy, lazy = (
        collapsed("out.json", f"--thread={name}") for name in ("inlining", "mixing", "busy", "lazy")
    )
    found = share(samples_in(inlining, "jstk.test.Splits.heavy"), samples_in(inlining, "jstk.test.Splits.light"))
    assert found == pytest.approx(truth["inlining"], abs=200)
    found = share(samples_in(mixing, "jstk.test.Splits.inJava"), samples_in(mixing, "Java_jstk_test_Natives_burn"))
    assert found == pytest.approx(truth["mixing"], abs=200)
    assert share(busy.total(), lazy.total()) == pytest.approx(7500, abs=200)
    # A timer fires at most every 4 ms here, so this holds only if merged ticks keep their weight.
    assert busy.total() == pytest.approx(600, abs=20)
    modes = Counter(
        sample["frames"][0].get("mode") for sample in resolved("out.json", "sample") if sample["thread"] == "inlining"
    )
    assert modes.most_common(1)[0][0] == "inlined"


def test_auto_takes_timers_unless_the_interval_is_below_a_tick(any_jdk):
    skip_unless_kernel_allows("perf")
    for interval, clock in (("10ms", "timer"), ("500us", "perf")):
        any_jdk.run([agent(f"out.json,dump=off,cpu={interval}")], "Crowd", "platform", 0, 0)
        is_old = tuple(map(int, re.findall(r"\d+", os.uname().release)[:2])) < (6, 11)
        is_filtered = "Seccomp:\t0" not in Path("/proc/self/status").read_text()
        assert read_records("out.json")[0]["cpu_clock"] == ("timer" if is_old or is_filtered else clock)


def test_threads_that_live_for_less_than_an_interval_count(any_jdk):
    skip_unless_kernel_allows("perf")
    truth = run_splits(any_jdk, "cpu=1ms,cpuclock=perf", "brief")
    found = samples_in(collapsed("out.json", "--thread=brief"), "jstk.test.Splits.inJava")
    assert found == pytest.approx(truth["brief"] / 1e6, rel=0.2)


def test_wall_split_comes_out_and_sleepers_are_left_alone(any_jdk):
    # An emulated machine manages a round only every 20 to 100 ms, and needs longer turns.
    truth = run_splits(any_jdk, "wall=2ms", "wall", PATIENCE)
    napping = collapsed("out.json", "--thread=napping")
    found = share(samples_in(napping, "jstk.test.Splits.sleep"), samples_in(napping, "jstk.test.Splits.inJava"))
    assert found == pytest.approx(truth["napping"], abs=200)
    idle = [
        sample for sample in resolved("out.json", "sample") if sample["thread"] == "Finalizer" and "asleep" in sample
    ]
    assert len(idle) < 4 + PATIENCE and sum(sample["weight"] for sample in idle) > 900
    stats = read_records("out.json")[-1]
    assert stats["captures"] < stats["samples"] / 4


@pytest.mark.usually("jdk8", "jdk25")
def test_javac_is_sampled_whole_and_each_rotated_file_stands_alone(jdk):
    jdk.run([agent("out.json,cpu=500us,dump=off,maxsize=1m")], "Workloads", "Javac", 1)
    stats = read_records("out.json")[-1]
    assert stats["dropped_records"] == 0 and stats["samples"] > 1000 * max(stats["broken_samples"], 1)
    assert all(sample["end"] != "not_in_file" for sample in resolved("out.json", "sample"))
    assert collapsed("out.json.1").total() > 100
    samples = [sample for sample in resolved("out.json.1", "sample") if sample["clock"] == "cpu"]
    assert any(has_in_order(sample, "CompileBroker::compiler_thread_loop") for sample in samples)
    assert any(
        has_in_order(sample, "com.sun.tools.javac", "Workloads.main", "call_stub", "JavaMain") for sample in samples
    )


@pytest.mark.parametrize("mode", ["-Xint", "-Xbatch"])
def test_first_samples_in_native_code_that_java_calls_directly_are_whole(jdk, mode):
    with jdk.start([agent(), mode], "DirectCalls") as program:
        program.expect()
        jstk("record", program.pid, "-d", "500ms", "--cpu=1ms", "--dump=off", "--threads=caller", "-o", "out.json")
    samples = resolved("out.json", "sample")
    assert any(sample["frames"][0]["kind"] == "native" for sample in samples)
    assert [sample for sample in samples if not has_in_order(sample, "DirectCalls.spin", "Thread.run")] == []


def test_first_samples_of_a_deoptimization_are_whole(jdk):
    flags = ["-Xbatch", "-XX:-TieredCompilation", "-XX:PerMethodRecompilationCutoff=2"]
    flags += ["-XX:CompileCommand=quiet", "-XX:CompileCommand=compileonly,*Traps::pick"]
    with jdk.start([agent(), *flags], "Traps") as program:
        program.expect()
        jstk("record", program.pid, "-d", "500ms", "--cpu=1ms", "--dump=off", "--threads=trapped", "-o", "out.json")
    samples = resolved("out.json", "sample")
    assert [sample for sample in samples if not has_in_order(sample, "Traps.spin", "Thread.run")] == []
    assert any(has_in_order(sample, "Deoptimiz") for sample in samples)


def test_failed_walks_stay_in_the_profile(any_jdk):
    any_jdk.run([agent("out.json,wall=10ms,dump=off,threads=main")], "Signals", "blockAndBurn")
    assert (
        collapsed("out.json")[("[broken: signal_blocked]",)] > 0 and read_records("out.json")[-1]["broken_samples"] > 0
    )


def test_a_thread_in_our_own_handler_is_not_taken_to_block_the_signal(any_jdk):
    any_jdk.run([agent("out.json,cpu=100us,wall=100us,dump=10ms,threads=stranger")], "Signals", "stranger")
    stats = read_records("out.json")[-1]
    assert stats["samples"] > 1000 and "signal_blocked" not in stats["failed_walks"]


def test_profile_of_a_running_jvm_in_one_step(any_jdk):
    with any_jdk.start([agent("own.json,cpu=3ms,dump=off")], "Splits", "hot", 100_000) as program:
        program.expect()
        program.send("go")
        jstk("record", program.pid, "-d", "1s", "-o", "hot.collapsed", "--threads=main")
        jstk("record", program.pid, "-d", "500ms", "-o", "second.json", "--cpu=2ms", "--maxsize=4k")
        assert await_records("own.json", "sample", 20)
    stacks = dict(line.rsplit(" ", 1) for line in Path("hot.collapsed").read_text().splitlines())
    in_java = sum(int(count) for stack, count in stacks.items() if "jstk.test.Splits.main;jstk.test.Splits.inJava" in stack)
    assert all("jstk.test.Splits.main" in stack for stack in stacks)
    assert in_java > 0.9 * sum(map(int, stacks.values()))
    assert samples_in(collapsed("second.json.1", "second.json"), "jstk.test.Splits.heavy") > 0
    assert read_records("second.json")[0]["cpu_clock"] == "timer"


def test_virtual_threads_are_sampled_under_their_own_name(loom_jdk):
    loom_jdk.run([agent("out.json,cpu=1ms,dump=off")], "VirtualThreads", "timeYields")
    virtual = [sample for sample in resolved("out.json", "sample") if sample.get("virtual") and sample["end"] == "root"]
    assert virtual and not [sample for sample in virtual if has_in_order(sample, "ForkJoinWorkerThread.run")]


def perf(*arguments, **options):
    if arguments[0] == "record":
        arguments = ("record", "-o", "perf.data", "-N", "-B", "-e", "cpu-clock:u", *arguments[1:])
    result = subprocess.run(
        ["perf", *arguments], capture_output=True, text=True, env=dict(environment(), HOME="."), **options
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture
def with_perf():
    require_tool("perf")
    if subprocess.run(["perf", "record", "-N", "-B", "-e", "cpu-clock:u", "true"], capture_output=True).returncode != 0:
        pytest.skip("this kernel does not let this user run perf record")


@pytest.mark.usually("jdk8", "jdk25")
def test_perf_map_covers_code_from_before_an_attach(jdk, with_perf):
    with jdk.start(
        ["-XX:CompileCommand=quiet", "-XX:CompileCommand=dontinline,*Splits.heavy"], "Splits", "hot", 100_000
    ) as program:
        program.expect()
        program.send("go")
        path = Path(f"/tmp/perf-{program.pid}.map")
        Path("victim").write_text("untouched")
        path.unlink(missing_ok=True)
        path.symlink_to(Path("victim").resolve())
        assert jdk.attach(program.pid, "perfmap")
        perf("record", "-p", str(program.pid), "--", "sleep", "0.3")
    report = perf("report", "-i", "perf.data", "--stdio", "-q", "--sort=symbol")
    names = path.read_text()
    path.unlink()
    assert "jstk.test.Splits.heavy" in report.splitlines()[0]
    assert "Interpreter" in names and "call_stub" in names and Path("victim").read_text() == "untouched"


def test_perf_map_drops_code_that_was_replaced(any_jdk):
    with any_jdk.start([agent("perfmap")], "Redefinition") as program:
        program.finish()
    path = Path(f"/tmp/perf-{program.pid}.map")
    entries = sorted(
        (int(begin, 16), int(size, 16))
        for begin, size, _ in (line.split(" ", 2) for line in path.read_text().splitlines())
    )
    path.unlink()
    assert len(entries) > 100 and all(begin + size <= after for (begin, size), (after, _) in zip(entries, entries[1:]))


def test_jitdump_gives_perf_the_source_line(any_jdk, with_perf):
    java = any_jdk.command([agent("jitdump=."), *INLINING], "Splits", "hot", 500)
    perf("record", "-k", "mono", "-F", "200", "--", *java, input="go\n")
    perf("inject", "--jit", "-i", "perf.data", "-o", "named.data")
    hottest = perf("report", "-i", "named.data", "--stdio", "-q", "--sort=dso,symbol").splitlines()[0]
    assert re.search(r"jitted\S+ +\[\.\] jstk\.test\.Splits\.", hottest)
    lines = perf("report", "-i", "named.data", "--stdio", "-q", "--sort=srcline")
    source = (TESTS / "src/jstk/test/Splits.java").read_text()
    assert f"Splits.java:{source[: source.index('the hot line')].count(chr(10)) + 1}" in lines.splitlines()[0]


@pytest.mark.usually("jdk25")
def test_short_lived_threads_get_their_share(jdk):
    """On a busy machine, a part of it has no stack."""
    jdk.run([agent("out.json,cpu,dump=off")], "ShortThreads")
    stacks = collapsed("out.json", "--thread=brief-*", status=None)
    assert 180 < stacks.total() < 300 and samples_in(stacks, "jstk.test.ShortThreads.brief") > 40
