"""What `jstk why` says of a JVM's start and end."""
import json
import re
import resource
import time
from pathlib import Path

import pytest

from histories import pieces_in
from jvms import agent, class_path_with, jstk, wait_for


def findings_of(path):
    return json.loads(jstk("why", path, "--format=json", status=None).stdout)["findings"]


ENDS = {
    "crash": ([], "crash", r"SIGSEGV at the address 0x18 .*main.*Lifetime.writeToNowhere"),
    "hoard": ([], "out_of_memory", r"ended with an OutOfMemoryError: Java heap space.*Lifetime.hoard"),
    "hoard, exit": (["-XX:+ExitOnOutOfMemoryError"], "out_of_memory", r"ended with an OutOfMemoryError"),
    "hoard, crash": (["-XX:+CrashOnOutOfMemoryError"], "out_of_memory", r"Java heap space.*Lifetime.hoard"),
    "kill": ([], "killed", "stops without an end"),
    "exit": ([], None, "shut down in order at"),
}


@pytest.mark.usually("jdk8-(crash|hoard, crash)", "jdk25-crash", "jdk17-hoard", "jdk11-kill", "jdk21-exit")
@pytest.mark.parametrize("end", ENDS)
def test_history_tells_how_its_jvm_ended(jdk, end):
    flags, kind, words = ENDS[end]
    with jdk.start([agent("history=kept"), "-Xmx32m", *flags], "Lifetime", preexec_fn=without_cores) as jvm:
        jvm.expect()
        wait_for(lambda: pieces_in("kept") and '"dump"' in jstk("print", "kept", "--json", status=None).stdout)
        assert findings_of("kept") == []
        jvm.process.kill() if end == "kill" else jvm.send(end.split(",")[0])
        jvm.process.wait()
    # The collections before an OutOfMemoryError can take a tenth of so short a life.
    beside = ["gc_pressure", "slow_start", *["long_pause"] * ("hoard" in end)]
    kinds = [finding["kind"] for finding in findings_of("kept") if finding["kind"] not in beside]
    assert kinds == [kind] * bool(kind)
    assert re.search(words, jstk("why", "kept", status=None).stdout)


def test_short_history_says_that_it_may_hide_a_slowdown(any_jdk):
    with any_jdk.start([agent("history=kept")], "Lifetime") as jvm:
        jvm.expect()
        jvm.finish()
    assert "Under two minutes may hide a slowdown" in jstk("why", "kept").stdout


def without_cores():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


@pytest.mark.usually("jdk11", "jdk25")
def test_slow_start_is_split_by_what_the_main_thread_did(jdk):
    began = time.time()
    with jdk.start([agent("out.json,cpu"), *class_path_with("clojure")], "Lifetime", "slow") as jvm:
        initialising, reading = map(float, jvm.expect()[-1].split())
        ready = time.time()
        time.sleep(1)
        jvm.send("linger")
        jvm.finish()
    (finding,) = findings_of("out.json")
    assert finding["kind"] == "slow_start"
    assert began < finding["from_us"] / 1e6 and finding["to_us"] / 1e6 == pytest.approx(ready, abs=0.3)
    assert "from clojure" in finding["summary"]
    for place, planted, measured in ("readConfig for 127", 1.4, reading), ("Rates", 0.9, initialising):
        number, unit = re.search(rf"([\d.]+) (m?s) in jstk.test.Lifetime.{place}", finding["summary"]).groups()
        assert planted - 0.15 < float(number) / (1000 if unit == "ms" else 1) < measured + 0.15, finding["summary"]


def test_slow_start_inside_a_library_names_its_method(any_jdk):
    with any_jdk.start([agent("out.json,cpu"), *class_path_with("h2")], "SlowImport") as jvm:
        jvm.expect()
        time.sleep(1)
        jvm.finish()
    summary = findings_of("out.json")[0]["summary"]
    assert re.search(r"CPU time went to org.h2.\S+HashFunction.\w+, called by org.h2.", summary), summary

    # More samples than are kept.
    lines = jstk("print", "out.json", "--json").stdout.splitlines(keepends=True)
    of_main = {line for line in lines if (record := json.loads(line))["type"] == "sample" and record.get("thread") == "main"}
    Path("dense.json").write_text("".join(line * (250_000 // len(of_main) if line in of_main else 1) for line in lines))
    (start,) = [finding for finding in findings_of("dense.json") if finding["kind"] == "slow_start"]
    assert "HashFunction" in start["summary"]


def test_history_looks_closer_at_a_convoy(any_jdk):
    with any_jdk.start([agent("history=kept,dump=60s")], "Hangs", "convoy") as jvm:
        jvm.expect()
        wait_for(lambda: pieces_in("kept") and jstk("print", "kept", "--json", status=None).stdout.count('"suspicion"') == 4)
        assert "convoy" in [finding["kind"] for finding in findings_of("kept")]
