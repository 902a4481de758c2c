"""`jstk heap` against the JVM's own histogram, and against what the JVM frees."""
import contextlib
import gzip
import json
import os
import re
import struct
import subprocess
import time
from pathlib import Path

import pytest

from browser import evaluate
from jvms import COMMAND, Program, jstk, wait_for
from other_users import refusing_call
from tools import require_tool

VISITS = 40_000
PATHS = {
    "map": r"static jstk.test.Leaks.byId",
    "listeners": r"static jstk.test.Leaks.LISTENERS",
    "queue": r"static jstk.test.Leaks.MAILER.workQueue",
    "loader": r"static jstk.test.Leaks.PLUGINS",
    "chain": r"static jstk.test.Leaks.newest",
    "thread-local": r'thread "worker-\d+".threadLocals\[static jstk.test.Leaks.RECENT\]',
    "frame": r'\(a local variable of jstk.test.Leaks.keepInFrame in thread "importer"\)',
    "virtual": r"\(a local variable of jstk.test.Leaks.keepInFrame in a virtual thread\)",
}


def heap_of(*arguments, **options):
    return json.loads(jstk("heap", *arguments, "--format=json", **options).stdout)


@contextlib.contextmanager
def leaking(jdk, kind, *flags, count=VISITS, orders=()):
    if not jdk.accepts(*flags):
        pytest.skip(f"this JDK {jdk.version} has no {' '.join(flags)}")
    with jdk.start(["-Xmx256m", *flags], "Leaks", kind, count) as jvm:
        jvm.expect()
        for order in orders:
            jvm.ask(order)
        yield jvm


def histogram(jdk, jvm):
    """Bytes by class. Fillers are no objects of the program."""
    rows = re.findall(r"^ *\d+: +\d+ +(\d+) +(\S+)", jdk.jcmd(jvm.pid, "GC.class_histogram"), re.M)
    sizes = {}
    for size, name in rows:
        sizes[name] = sizes.get(name, 0) + int(size) * ("Filler" not in name)
    return sizes


def check_holder(jdk, jvm, kind, *heaps, stale_bytes=200):
    before = histogram(jdk, jvm)
    jvm.ask("clear")
    freed = sum(before.values()) - sum(histogram(jdk, jvm).values())
    for heap in heaps:
        assert re.fullmatch(PATHS[kind], heap["holders"][0]["path"]), heap["holders"][0]
        assert heap["holders"][0]["retained_bytes"] == pytest.approx(freed, rel=0.01), heap["via"]
        # The histogram also has the objects of the JDK's archive that nothing uses.
        assert heap["live_bytes"] + heap["soft_bytes"] == pytest.approx(sum(before.values()), abs=1 << 20)
        own = {row["class"]: row["bytes"] for row in heap["classes"] if re.search(r"Leaks\$(Visit|Link|Plugin)$", row["class"])}
        assert own and own == pytest.approx({name: before[name] for name in own}, abs=stale_bytes)


@pytest.mark.parametrize("kind", PATHS)
def test_first_holder_is_the_guilty_one(jdk, kind):
    if kind == "virtual" and jdk.version < 21:
        pytest.skip(f"this JDK {jdk.version} has no virtual threads")
    links = 10_000_000 if os.environ.get("JSTK_THOROUGH") else 1_000_000
    # The histogram of JDK 11 counts the filler behind a humongous array as an int[] of the program.
    with leaking(jdk, kind, "-Xmx600m", "-XX:G1HeapRegionSize=8m", count=links if kind == "chain" else 2 * VISITS) as jvm:
        check_holder(jdk, jvm, kind, heap_of(jvm.pid))


@pytest.mark.parametrize("kind", ["frame", "virtual"])
@pytest.mark.parametrize("orders", [[], ["gc"]], ids=["young", "old"])
def test_compiled_frames_hold_what_their_maps_say(loom_jdk, kind, orders):
    flags = ["-Xcomp", "-XX:-TieredCompilation", "-XX:CompileCommand=quiet", "-XX:CompileCommand=compileonly,*Leaks::keepInFrame"]
    with leaking(loom_jdk, kind, *flags, count=2 * VISITS, orders=orders) as jvm:
        check_holder(loom_jdk, jvm, kind, heap_of(jvm.pid))


@pytest.mark.parametrize("collector", ["G1", "Z"])
@pytest.mark.parametrize("orders", [["work"], ["gc", "work"]], ids=["young", "old"])
@pytest.mark.usually("jdk21-old-G1", "jdk25-young-Z")
def test_virtual_threads_that_are_mounted_meanwhile(loom_jdk, collector, orders):
    with leaking(loom_jdk, "virtual", f"-XX:+Use{collector}GC", count=2 * VISITS, orders=orders) as jvm:
        heaps = [heap_of(jvm.pid, "--max-pause=10s", *way) for way in [[], ["--force"]] * 3]
        # One thread has 19,200 bytes of visits. The slots of one that runs are guessed, and may show a few dead ones.
        check_holder(loom_jdk, jvm, "virtual", *heaps, stale_bytes=2000)


@pytest.mark.every_build
@pytest.mark.usually("jdk25")
def test_frames_that_a_blocked_virtual_thread_has_left_hold_nothing(loom_jdk):
    with leaking(loom_jdk, "blocked", "-Xmn200m") as jvm:
        assert heap_of(jvm.pid)["live_bytes"] < 4 << 20


HEAPS = {
    "g1": ["-XX:+UseG1GC"],
    "parallel-wide": ["-XX:+UseParallelGC", "-XX:-UseCompressedOops"],
    "serial-compact": ["-XX:+UseSerialGC", "-XX:+UseCompactObjectHeaders"],
    "cms": ["-XX:+UseConcMarkSweepGC"],
    "zgc": ["-XX:+UnlockExperimentalVMOptions", "-XX:+UseZGC"],
    "shenandoah": ["-XX:+UnlockExperimentalVMOptions", "-XX:+UseShenandoahGC"],
}


@pytest.mark.parametrize("heap", HEAPS)
@pytest.mark.every_build
@pytest.mark.usually("jdk8-cms", "jdk11-parallel", "jdk17-shenandoah", r"jdk21-zgc", "jdk25-(zgc|serial)", "jdk27-g1")
def test_each_way_to_read_a_busy_jvm(jdk, heap):
    with leaking(jdk, "map", *HEAPS[heap], orders=["churn"]) as jvm:
        heaps = [heap_of(jvm.pid, "--max-pause=10s", *way) for way in ([], ["--force"])]
        jdk.jcmd(jvm.pid, "GC.heap_dump", Path("heap.hprof").resolve())
        heaps.append(heap_of("heap.hprof"))
        assert [each["via"] for each in heaps] == ["held" if heap == "zgc" else "snapshot", "held", "hprof"]
        check_holder(jdk, jvm, "map", *heaps)


@pytest.mark.parametrize("kind", ["garbage", "soft"])
def test_garbage_counts_for_nothing_and_no_collection_starts(any_jdk, kind):
    with leaking(any_jdk, kind, "-Xlog:gc:gc.log", "-Xmn200m") as jvm:
        heap = heap_of(jvm.pid)
    assert "Pause" not in Path("gc.log").read_text() and heap["live_bytes"] < 2 << 20
    assert heap["soft_bytes"] == pytest.approx(260 * VISITS * (kind == "soft"), abs=100_000)


@pytest.mark.parametrize("collector", ["G1", "Parallel"])
def test_jvm_that_thrashes_after_running_out_of_memory(any_jdk, collector):
    with any_jdk.start(["-Xmx48m", f"-XX:+Use{collector}GC"], "Leaks", "overflow", 1) as jvm:
        wait_for(lambda: '"heap_full":true' in jstk("dump", jvm.pid, "--force", "--format=json", status=None).stdout)
        finding = json.loads(jstk("why", jvm.pid, "-d", "200ms", "--format=json").stdout)["findings"][0]
    assert finding["kind"] == "full_heap" and "static jstk.test.Leaks.byId, a java.util.HashMap of" in finding["summary"]


def test_growth_paths_values_and_the_page(any_jdk):
    with leaking(any_jdk, "map") as jvm:
        jstk("heap", jvm.pid, "-o", "base.json")
        jvm.ask("more")
        grown = heap_of(jvm.pid, "--base", "base.json")
        text = jstk("heap", jvm.pid, "--class", "Visit").stdout
        jstk("heap", jvm.pid, "-o", "heap.html")
        values = jstk("heap", jvm.pid, "--values").stdout
        steady = heap_of(jvm.pid, "-d", "100ms")
    assert grown["holders"][0]["grown_bytes"] == pytest.approx(grown["holders"][0]["retained_bytes"] / 2, rel=0.02)
    assert steady["holders"][0]["grown_bytes"] == 0 and grown["holders"][0]["entries"] == 2 * VISITS
    assert "static jstk.test.Leaks.byId[]\n" in text and "80,000 objects of jstk.test.Leaks$Visit" in text
    assert "such as secret-" in values and "secret-" not in text + Path("base.json").read_text() + Path("heap.html").read_text()
    # The page allows no script, not even the test's.
    Path("heap.html").write_text(re.sub("<meta http-equiv.*?>", "", Path("heap.html").read_text(), count=1))
    shown = evaluate("heap.html", "return [...document.querySelectorAll('details[open] > summary')].map(row => row.innerText)")
    assert re.search(r"class jstk.test.Leaks\n.*byId: java.util.HashMap\n.*Visit × 80,000", "\n".join(shown)), shown


def test_what_only_the_whole_graph_shows(any_jdk):
    with leaking(any_jdk, "oddities") as jvm:
        findings = json.loads(jstk("why", jvm.pid, "--heap", "-d", "200ms", "--format=json").stdout)["findings"]
    assert [(each["kind"], each["culprits"]) for each in findings] == [("abandoned_future", ["asker"]), ("dead_task", [])]
    assert "static jstk.test.Leaks.refresher has ended with a java.lang.ArithmeticException" in findings[1]["summary"]


def test_core_file(any_jdk, monkeypatch):
    require_tool("gdb")
    monkeypatch.setenv("MALLOC_ARENA_MAX", "1")
    small = ["-Xmx48m", "-XX:+UseSerialGC", "-XX:ReservedCodeCacheSize=16m", "-XX:CompressedClassSpaceSize=16m"]
    with leaking(any_jdk, "frame", *small, count=2 * VISITS) as jvm:
        gcore = ["gdb", "-batch", "-nx", "--readnever", "-p", str(jvm.pid), "-ex", "gcore core"]
        subprocess.run(gcore, capture_output=True, check=True)
        check_holder(any_jdk, jvm, "frame", heap_of("core"))
    assert "Full heap" in jstk("why", "core").stdout
    os.remove("core")


def test_heap_dumps_as_people_have_them(any_jdk):
    with leaking(any_jdk, "map", count=2 * VISITS) as jvm:
        any_jdk.jcmd(jvm.pid, "GC.heap_dump", Path("heap.hprof").resolve())
    whole, data = heap_of("heap.hprof"), Path("heap.hprof").read_bytes()
    Path("zipped.bin").write_bytes(gzip.compress(data, 1))
    assert heap_of("zipped.bin") == whole and "1. Full heap (likely)" in jstk("why", "zipped.bin").stdout

    Path("cut.hprof").write_bytes(data[: len(data) * 9 // 10])
    cut = jstk("heap", "cut.hprof", status=1)
    assert "The file is cut off" in cut.stdout and "references lead beyond its end" in cut.stderr

    array = b"\x22" + struct.pack(">QIIQ", 8, 0, 2**32 - 1, 8)
    absurd = data[:31] + b"\x1c" + struct.pack(">II", 0, len(array)) + array + data[31:5000]
    for damaged in (absurd, data[:31] + b"\x77" * 5000):
        Path("bad.hprof").write_bytes(damaged)
        result = subprocess.run(["prlimit", f"--as={400 << 20}", COMMAND, "heap", "bad.hprof"], capture_output=True, text=True)
        assert result.returncode == 1 and "the heap dump is damaged" in result.stderr


def copies_of(jvm):
    return subprocess.run(["pgrep", "-P", str(jvm.pid)], capture_output=True, text=True).stdout.split()


def test_where_the_command_may_not_trace(any_jdk):
    if os.uname().machine != "x86_64":
        pytest.skip("it knows the numbers of the system calls on x86-64 only")
    Path("refuse.c").write_text(
        "#include <errno.h>\n#include <string.h>\nlong syscall(long, ...);\nint open(const char* path, int flags, int mode) {"
        ' if (strstr(path, "/mem") && !strstr(path, "/memory") && !strstr(path, "/meminfo")) return errno = EACCES, -1;'
        " return syscall(2, path, flags, mode); }"
    )
    subprocess.run(["cc", "-shared", "-fPIC", "-o", "refuse.so", "refuse.c"], check=True)
    confined = [*refusing_call(101), *refusing_call(310), "/usr/bin/env", f"LD_PRELOAD={Path('refuse.so').resolve()}", COMMAND]
    with leaking(any_jdk, "frame") as jvm:
        heap = json.loads(jstk(*confined[1:], "heap", jvm.pid, "--format=json", command=confined[0]).stdout)
        assert heap["via"] == "snapshot"
        check_holder(any_jdk, jvm, "frame", heap)


@pytest.mark.parametrize("way", ["kill", "stop"])
def test_nothing_stays_behind_a_command_that_does_not_finish(any_jdk, way):
    with leaking(any_jdk, "map", count=10 * VISITS, orders=["churn"]) as jvm, Program([COMMAND, "heap", str(jvm.pid)]) as command:
        wait_for(lambda: copies_of(jvm))
        command.process.send_signal(9 if way == "kill" else 19)
        wait_for(lambda: not copies_of(jvm), 20)
        jvm.ask("gc")


def test_pause_beyond_the_limit_is_refused_with_an_estimate(any_jdk):
    with leaking(any_jdk, "map", "-XX:+UseSerialGC", "-Xmn2m", count=5 * VISITS, orders=["churn"]) as jvm:
        refusal = jstk("heap", jvm.pid, "--max-pause=100us", status=1).stderr
    assert re.search(r"would stop the JVM for about [\d.]+ ms, which --max-pause 1s allows", refusal), refusal


@pytest.mark.parametrize("is_inside", [False, True], ids=["outside", "inside"])
def test_jvm_near_its_limit_of_memory_survives(any_jdk, is_inside):
    group = Path(f"/sys/fs/cgroup/memory/jstk-test-{os.getpid()}")
    try:
        group.mkdir()
    except OSError:
        pytest.skip("this user cannot make a version 1 cgroup with a limit on memory")

    def enter():
        (group / "cgroup.procs").write_text("0")

    try:
        flags = ["-Xms400m", "-Xmx400m", "-XX:+AlwaysPreTouch", "-XX:+UseG1GC"]
        with any_jdk.start(flags, "Leaks", "map", 5 * VISITS, preexec_fn=enter) as jvm:
            jvm.expect()
            jvm.ask("churn")
            time.sleep(1)
            (group / "memory.limit_in_bytes").write_text(str(int((group / "memory.usage_in_bytes").read_text()) * 100 // 95))
            for _ in range(100 if os.environ.get("JSTK_THOROUGH") else 2):
                result = jstk("heap", jvm.pid, status=None, preexec_fn=enter if is_inside else None)
                assert result.stdout.startswith(PATHS["map"]) or "too little free memory" in result.stderr, result
                print("answer" if result.stdout else "refusal")
            jvm.ask("gc")
        assert "oom_kill 0" in (group / "memory.oom_control").read_text()
    finally:
        wait_for(lambda: not (group / "cgroup.procs").read_text())
        group.rmdir()
