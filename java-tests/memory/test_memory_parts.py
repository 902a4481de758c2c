"""`jstk memory` against the kernel, Native Memory Tracking and malloc_info."""
import os
import re
import subprocess
from pathlib import Path

import pytest

from footprint import cgroup, footprint, memory_of, parts_in
from jvms import MULTIARCH, ROOTS, agent, jstk
from tools import require_tool

PLANTED = 200 if os.environ.get("JSTK_THOROUGH") else 60
TOUCHED = ["-Xms1g", "-XX:+AlwaysPreTouch"]


def kernels_megabytes(pid):
    return int(re.search(r"Rss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())[1]) / 1024


@pytest.mark.every_build
@pytest.mark.usually(r"jdk(8|17|27)\]")
def test_planted_memory_is_found_in_its_part(jdk):
    with footprint(jdk, "-XX:+UseG1GC", "-Xms1g", "-Xmn16m", "-Xint") as jvm:
        before = parts_in(memory_of(jvm.pid, "--force"))
        for part in "heap metaspace stacks direct malloc_used other files malloc_free".split():
            jvm.ask(f"{part} {PLANTED}")
            memory = memory_of(jvm.pid, "--force")
            after = parts_in(memory)
            assert after[part] - before[part] == pytest.approx(PLANTED, rel=0.1, abs=16 * (part == "heap")), (part, before, after)
            assert sum(row["bytes"] for row in memory["parts"]) == memory["resident_bytes"]
            assert sum(after.values()) == pytest.approx(kernels_megabytes(jvm.pid), rel=0.02)
            before = after
    details = {part["name"]: part.get("details") for part in memory["parts"]}
    assert (details["stacks"][0]["name"], details["stacks"][0]["count"]) == ("sleeper-*", PLANTED)
    loaders = details["metaspace"][0]
    assert (loaders["name"], loaders["count"]) == ("jstk.test.Footprint$ScriptLoader", 16 * PLANTED)
    assert details["files"][0]["name"].endswith("/table-1.bin")
    assert after["other"] == pytest.approx(PLANTED, abs=5)


@pytest.mark.usually("jdk17-G1", "jdk8-Serial")
@pytest.mark.parametrize("collector", ["G1", "Serial", "Parallel", "Shenandoah", "Z"])
def test_parts_agree_with_native_memory_tracking(jdk, collector):
    flags = ["-XX:+UnlockExperimentalVMOptions", f"-XX:+Use{collector}GC", "-XX:NativeMemoryTracking=summary", *TOUCHED]
    with footprint(jdk, *flags, orders=["metaspace 30"]) as jvm:
        summary = jdk.jcmd(jvm.pid, "VM.native_memory")
        memory = memory_of(jvm.pid, "--force")
    sections = re.findall(r"^- +([\w ]+) \((?:(?!^-).)*?mmap: reserved=\d+KB, committed=(\d+)KB", summary, re.M | re.S)
    committed = {name: int(size) / 1024 for name, size in sections}
    parts = parts_in(memory)
    assert parts["heap"] / (3 if memory.get("heap_views") else 1) == pytest.approx(committed["Java Heap"], rel=0.01)
    assert memory["heap_committed"] / 2**20 == pytest.approx(committed["Java Heap"], rel=0.01)
    assert parts["metaspace"] == pytest.approx(committed["Class"] + committed.get("Metaspace", 0), abs=3)
    assert parts["code"] <= committed["Code"] + 0.5 and parts["code"] > 0.5
    # G1's mark stack, and the bitmaps of some collectors, are committed and not touched.
    untouched = {"G1": 33, "Serial": 0.5}.get(collector, committed.get("GC", 0))
    assert committed.get("GC", 0) - untouched <= parts["gc"] <= committed.get("GC", 0) + 0.5
    # The ZGC of JDK 11 maps 32 MB for its mark stacks, which the JVM's own tracking does not know either.
    assert parts["other"] < 3 + 32 * (collector == "Z" and jdk.version == 11)


@pytest.mark.every_build
@pytest.mark.usually("jdk21-8", "jdk27-8", "jdk8-1")
@pytest.mark.parametrize("arenas", [1, 8])
def test_malloc_agrees_with_malloc_info(jdk, arenas, monkeypatch):
    monkeypatch.setenv("MALLOC_ARENA_MAX", str(arenas))
    with footprint(jdk, "-Xint", orders=["malloc_used 80", "malloc_free 90"]) as jvm:
        totals = "\n".join(jvm.ask("malloc_info")).split("</heap>")[-1]
        memory = memory_of(jvm.pid, "--force")
    size = {kind: int(size) for kind, size in re.findall(r'type="(\w+)".* size="(\d+)"', totals)}
    free = size.get("fast", 0) + size["rest"]
    assert memory["malloc_free_reserved"] == pytest.approx(free, rel=0.01)
    assert memory["malloc_used_reserved"] == pytest.approx(size["current"] - free + size["mmap"], rel=0.01)


@pytest.mark.parametrize("name, library", [("jemalloc", "libjemalloc.so.2"), ("tcmalloc", "libtcmalloc_minimal.so.4")])
def test_other_allocators_are_named(any_jdk, monkeypatch, name, library):
    (path, *_) = [path for root in ROOTS if (path := root / f"usr/lib/{MULTIARCH}/{library}").exists()]
    with monkeypatch.context() as patch:
        patch.setenv("LD_PRELOAD", str(path))
        with footprint(any_jdk, orders=["malloc_used 100", "direct 50"]) as jvm:
            patch.delenv("LD_PRELOAD")
            parts, screen = parts_in(memory_of(jvm.pid)), jstk("memory", jvm.pid).stdout
    assert 100 <= parts["malloc_used"] < 130 and parts["direct"] == pytest.approx(50, abs=1) and parts["other"] == 0
    assert f"all that {name} has, used or free" in screen


def test_agents_memory_is_its_own(any_jdk):
    with footprint(any_jdk, agent("file=out.json,cpu=1ms,wall=1ms,nativemem"), orders=["leak nothing 2000"]) as jvm:
        parts = parts_in(memory_of(jvm.pid))
    assert 2 < parts["jstk"] < 40 and parts["other"] < 2


def test_core_file(any_jdk, monkeypatch):
    require_tool("gdb")
    monkeypatch.setenv("MALLOC_ARENA_MAX", "1")
    small = ["-Xmx48m", "-XX:+UseSerialGC", "-XX:ReservedCodeCacheSize=16m", "-XX:CompressedClassSpaceSize=16m"]
    with footprint(any_jdk, *small, orders=["malloc_used 30", "other 20", "malloc_free 120"]) as jvm:
        live = parts_in(memory_of(jvm.pid))
        gcore = ["gdb", "-batch", "-nx", "--readnever", "-p", str(jvm.pid), "-ex", "gcore core"]
        subprocess.run(gcore, capture_output=True, check=True)
    dead = parts_in(memory_of("core"))
    for part in "malloc_used", "malloc_free", "other":
        assert dead[part] == pytest.approx(live[part], rel=0.1)
    assert "1. Malloc retention" in jstk("why", "core").stdout
    assert "-d watches a running JVM" in jstk("memory", "core", "-d", "1s", status=2).stderr
    os.remove("core")


def test_container_is_set_beside_it(any_jdk):
    with cgroup("memory", {"memory.limit_in_bytes": 300 << 20}) as enter, footprint(any_jdk, preexec_fn=enter) as jvm:
        shared = Path(f"/dev/shm/jstk-test-{os.getpid()}")
        try:
            subprocess.run(["fallocate", "-l", "50M", shared], preexec_fn=enter, check=True)
            memory, screen = memory_of(jvm.pid), jstk("why", jvm.pid).stdout
        finally:
            shared.unlink()
    assert memory["container"]["limit"] == 300 << 20 and memory["container"]["tmpfs"] == pytest.approx(50 << 20, rel=0.05)
    assert re.search(r"1\. Oversized heap\n.*may grow to 1.0 GB.*allows 300.0 MB.*\n.*Set -Xmx2\d\dm", screen), screen


@pytest.mark.parametrize("assumed", [1, 16])
def test_processors_beyond_the_quota(any_jdk, assumed):
    with cgroup("cpu", {"cpu.cfs_quota_us": 100000}) as enter:
        with footprint(any_jdk, f"-XX:ActiveProcessorCount={assumed}", preexec_fn=enter) as jvm:
            kinds = [finding["kind"] for finding in memory_of(jvm.pid)["findings"]]
    assert kinds == ["excess_processors"] * (assumed == 16)
