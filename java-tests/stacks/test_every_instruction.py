"""Walks at every instruction of a single-stepped thread, and at random moments of real programs."""
import re

import pytest

from jvms import BUILD, counts_in, run_sanitized
from stepping import check_steps, step, step_through_switches

PLACES = [
    "Interpreter",
    "C1 method",
    "C2 method",
    "C1 OSR",
    "native nmethod",
    "I2C/C2I adapters",
    "MethodHandles adapters",
    "vtable chunks",
    "StubRoutines",
    "ic_miss",
    "SafepointBlob|polling_page",
    "DeoptimizationBlob",
    "UncommonTrapBlob",
    "ExceptionBlob",
    "libjvm.so",
    "libc.so",
    "vdso",
]


@pytest.mark.every_build
@pytest.mark.usually("jdk27")
def test_a_million_instructions(jdk, monkeypatch):
    counts, report = step(jdk, 1_000_000, ["-XX:+UseG1GC"])
    print(report)
    check_steps(counts, report)
    assert counts["steps"] >= 1_000_000
    places = PLACES + (["upcall_stub", "nep_invoker_blob"] if jdk.version > 21 else [])
    assert [
        place for place in places if not any(name.startswith("steps in ") and re.search(place, name) for name in counts)
    ] == []
    # The walks that it recorded are repeated without a JVM, and with their reads failing in turn.
    monkeypatch.setenv("JSTK_RECORDED_WALKS", "walks.bin")
    replay = run_sanitized(BUILD / "jstk_unit_tests", "[recorded]")
    assert replay.returncode == 0, replay.stdout + replay.stderr


@pytest.mark.parametrize("flags", [[], ["-Xcomp"]], ids=["mixed", "comp"])
@pytest.mark.every_build
@pytest.mark.usually("jdk(21|25)-mixed")
def test_every_instruction_of_mounting_freezing_and_thawing(loom_jdk, flags):
    print(step_through_switches(loom_jdk, flags))


@pytest.mark.parametrize("workload", ["Javac", "WebServer", "Sqlite"])
@pytest.mark.usually("jdk11-Javac", "jdk21-WebServer", "jdk8-Sqlite")
def test_random_signals_reach_the_root(jdk, workload):
    result = jdk.run([], "Probe", workload, 3000)
    counts = counts_in(result.stdout)
    assert counts["in Java threads"] > 300 and counts.get("short", 0) <= 15, result.stdout + result.stderr
    assert counts["impossible edges"] == 0, result.stderr
