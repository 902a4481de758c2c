"""`jstk why` on programs whose trouble is known, and on those that have none."""
import contextlib
import json
import os
import re
import signal
from pathlib import Path

import pytest

from dumps import FOR_EVER, accused, deadlocks, labels, thread_named
from jvms import POLLLESS, Program, agent, await_records, jstk, jstk_dump, wait_for

by_both_ways = pytest.mark.parametrize("way", [[], ["--force"]], ids=["agent", "outside"])


def why(*arguments, duration="400ms"):
    return json.loads(jstk("why", *arguments, "-d", duration, "--format=json").stdout)


def finding_of(dump, kind):
    (finding,) = [finding for finding in dump["findings"] if finding["kind"] == kind]
    return finding


@contextlib.contextmanager
def hung(jdk, scene, *flags, main="Hangs"):
    """`port` is that of the server that never answers."""
    with jdk.start(flags, main, scene) as jvm:
        jvm.port = "".join(jvm.expect())
        yield jvm
        assert jvm.finish() == ""


@by_both_ways
@pytest.mark.every_build
def test_every_permanent_hang_has_the_right_culprits(jdk, way):
    with hung(jdk, "for-ever") as jvm:
        dump = why(jvm.pid, *way)
        assert accused(dump) == FOR_EVER and {finding["certainty"] for finding in dump["findings"]} == {"proven"}
        assert deadlocks(dump) == [culprits for kind, culprits in FOR_EVER if kind == "deadlock"]
        assert finding_of(dump, "abandoned_lock")["blocked"] == ["left-behind"]
        assert accused(jstk_dump(jvm.pid, *way)) == FOR_EVER
        text = jstk("why", jvm.pid, *way, "-d", "100ms").stdout
    assert '"initializer-0" waits for the initialisation of class jstk.test.Hangs$Egg, run by "initializer-1"' in text
    assert '"leaver" ended while it held a ReentrantLock' in text and "(libjvm.so)" not in text


@by_both_ways
def test_convoy_behind_a_socket_names_the_peer(jdk, way):
    with hung(jdk, "convoy") as jvm:
        dump = why(jvm.pid, *way)
    assert accused(dump) == [("convoy", ["holder"])]
    finding = dump["findings"][0]
    assert sorted(finding["blocked"]) == ["queued-0", "queued-1", "queued-2"] and finding["lasted_ns"] > 0
    assert "Hangs$Cart" in finding["summary"] and f"reads from 127.0.0.1:{jvm.port}" in finding["summary"]


@pytest.mark.parametrize("heap", ["-XX:+UseG1GC", "-XX:-UseCompressedOops", "-XX:+UseZGC"])
@pytest.mark.every_build
@pytest.mark.usually("jdk8-.*G1", "jdk21-.*ZGC", "jdk27-.*Oops")
def test_wait_without_an_owner_leads_to_the_thread_that_could_end_it(jdk, heap):
    if not jdk.accepts(heap):
        pytest.skip(f"this JDK {jdk.version} has no {heap}")
    with hung(jdk, "handover", heap) as jvm:
        for dump in (why(jvm.pid), why(jvm.pid, "--force")):
            assert accused(dump) == [("stuck", ["consumer"])] and dump["findings"][0]["blocked"] == ["producer"]


@pytest.mark.usually("jdk(8|25)")
def test_gc_locker(jdk):
    with jdk.start(["-XX:+UseSerialGC", "-Xmx64m"], "Hangs", "critical") as jvm:
        jvm.expect()
        finding = wait_for(lambda: why(jvm.pid, "--force")["findings"], 20)[0]
    assert (finding["kind"], finding["culprits"]) == ("stalled_allocation", ["critical"]) and "allocator" in finding["blocked"]


@by_both_ways
def test_pool_whose_workers_all_wait_for_a_server(jdk, way):
    with hung(jdk, "pool") as jvm:
        dump = why(jvm.pid, *way)
    assert accused(dump) == [("starved_pool", ["orders-0", "orders-1"])]
    finding = dump["findings"][0]
    assert finding["blocked"] == ["customer"] and finding["certainty"] == "likely"
    assert "3 tasks wait" in finding["summary"] and f"127.0.0.1:{jvm.port}" in finding["summary"]


@by_both_ways
def test_exhausted_connection_pool_in_tomcat(jdk, way):
    with hung(jdk, "", main="Shop") as jvm:
        dump = why(jvm.pid, *way)
    (finding,) = dump["findings"]
    calling_the_bank = [thread["name"] for thread in dump["threads"] if "askSilentServer" in json.dumps(thread)]
    assert finding["kind"] == "exhausted" and len(finding["blocked"]) == 4
    assert len(calling_the_bank) == 2 and sorted(finding["culprits"]) == sorted(calling_the_bank)


@by_both_ways
def test_pinned_carriers(loom_jdk, way):
    with hung(loom_jdk, "pinned") as jvm:
        dump = why(jvm.pid, *way)
        grouped = jstk("dump", jvm.pid, *way, "--group").stdout
    assert accused(dump) == [("pinned_carriers", ["pinned-0", "pinned-1"])] and len(dump["findings"][0]["blocked"]) == 500
    (dispatcher,) = [group for group in grouped.split("\n\n") if '"Signal Dispatcher"' in group]
    assert "queued-" not in dispatcher and "Carrying virtual thread #" in grouped


def test_overview_gives_nameless_threads_a_subject(any_jdk):
    with any_jdk.start([], "Nameless") as jvm:
        jvm.expect()
        screen = jstk("why", jvm.pid, "-d", "5s").stdout
    assert re.search(r"\d  a thread without a name sleeps in jstk.test.Nameless.serve", screen), screen


@by_both_ways
def test_spinning_thread(jdk, way):
    with hung(jdk, "spinning") as jvm:
        dump = why(jvm.pid, *way, duration="2.5s")
    assert accused(dump) == [("spinning", ["spinner"])] and "Hangs.spin" in dump["findings"][0]["summary"]


@by_both_ways
def test_threads_behind_the_dynamic_loaders_lock(any_jdk, way):
    os.mkfifo("pipe.so")
    with any_jdk.start([agent()], "Hangs", "loader") as jvm:
        jvm.expect()
        jvm.ask("load")
        wait_for(lambda: jstk("dump", jvm.pid, *way).stdout.count('owned by "opener"') == 2, 20)
        dump = why(jvm.pid, *way)
    assert accused(dump) == [("convoy", ["opener"])] and "dynamic loader's lock" in dump["findings"][0]["summary"]


@by_both_ways
@pytest.mark.parametrize(
    "sickness, kind, words", [("heap", "gc_pressure", "heap is full"), ("descriptors", "exhausted", "file descriptors")]
)
def test_limits(jdk, way, sickness, kind, words):
    with Program(["prlimit", "--nofile=128", *jdk.command(["-Xmx48m"], "Sick", sickness)]) as jvm:
        jvm.expect()
        jvm.ask("fall ill")
        assert words in finding_of(why(jvm.pid, *way), kind)["summary"]


def test_lock_that_changes_hands_proves_nothing_about_one_owner(any_jdk):
    with hung(any_jdk, "turns") as jvm:
        findings = [finding for _ in range(4) for finding in why(jvm.pid)["findings"]]
    assert findings and all(finding["certainty"] == "likely" and "lasted_ns" not in finding for finding in findings)


def test_lock_that_a_finished_task_has_kept(any_jdk):
    with hung(any_jdk, "forgotten") as jvm:
        dump = why(jvm.pid)
    assert accused(dump) == [("convoy", ["forgetful"])] and "did not unlock" in dump["findings"][0]["advice"]


def test_cpu_quota(any_jdk):
    group = Path(f"/sys/fs/cgroup/cpu/jstk-test-{os.getpid()}")
    try:
        group.mkdir()
    except OSError:
        pytest.skip("this user cannot make a version 1 cgroup with a CPU quota")
    try:
        with hung(any_jdk, "spinning") as jvm:
            (group / "cpu.cfs_quota_us").write_text("15000")
            (group / "cgroup.procs").write_text(str(jvm.pid))
            assert "CPU quota" in finding_of(why(jvm.pid, "--force", duration="1s"), "throttled")["summary"]
    finally:
        group.rmdir()


def test_safepoint_stall(any_jdk):
    with any_jdk.start(POLLLESS, "Scene") as scene:
        scene.stall()
        dump = why(scene.pid)
    assert finding_of(dump, "safepoint_stall")["culprits"] == [t["name"] for t in dump["threads"] if t.get("holds_up_safepoint")]


def test_stopped_process_is_not_accused_of_standing_still(any_jdk):
    with any_jdk.start([], "Healthy", "contended") as jvm:
        jvm.expect()
        os.kill(jvm.pid, signal.SIGSTOP)
        wait_for(lambda: ") T " in Path(f"/proc/{jvm.pid}/stat").read_text())
        assert accused(why(jvm.pid)) == [("stopped", [])]


@by_both_ways
def test_idle_threads_are_no_findings(jdk, way):
    with hung(jdk, "idle", main="Healthy") as jvm:
        text = jstk("why", jvm.pid, *way, "-d", "300ms").stdout
        dump = jstk_dump(jvm.pid, *way)
    assert text.startswith("Nothing found") and re.search(r"^ +3 +0 +0 +idle", text, re.MULTILINE)
    assert dump["findings"] == [] and thread_named(dump, "listener")["io"]["target"].startswith("127.0.0.1:")


@pytest.mark.parametrize("program", ["Healthy contended", "Workloads WebServer", "Workloads Javac"])
@pytest.mark.usually("jdk8-Healthy", "jdk17-Workloads WebServer")
def test_busy_programs_are_not_accused(jdk, program):
    with jdk.start([], *program.split()) as jvm:
        jvm.expect()
        for run in range(70 if os.environ.get("JSTK_THOROUGH") else 8):
            dump = why(jvm.pid, *["--force"] * (run % 2), duration="100ms")
            kinds = {finding["kind"] for finding in dump["findings"]}
            assert not kinds & {"deadlock", "abandoned_lock", "starved_pool"}, dump["findings"]


def test_why_report_and_page_give_the_same_answer(any_jdk):
    with hung(any_jdk, "convoy", agent("out.json,dump=100ms,events=none,wall")):
        await_records("out.json", "dump", 8)
    dump = why("out.json")
    assert accused(dump) == [("convoy", ["holder"])]
    (finding,) = dump["findings"]
    assert finding["places"][0] == "jstk.test.Hangs.askSilentServer" and finding["to_us"] - finding["from_us"] > 300_000
    line = f"Convoy: {finding['summary']}."
    assert jstk("report", "out.json").stdout.startswith(line)
    assert json.dumps(finding["summary"]) in jstk("report", "out.json", "--format=html").stdout
    assert "Convoy" not in jstk("report", "out.json", "--to=50ms", status=None).stdout


def test_recording_of_the_first_release_is_understood():
    dump = why(Path(__file__).parents[1] / "format-1.json")
    assert accused(dump)[0] == ("safepoint_stall", ["culprit"])


def test_watchdogs_dump_has_findings(any_jdk):
    with any_jdk.start([agent("out.json,dump=off,watchdog=150ms"), *POLLLESS], "Scene") as scene:
        scene.stall()
        dump = await_records("out.json", "dump")[0]
    assert finding_of(dump, "safepoint_stall")["culprits"]


def test_text_has_jstacks_lines_and_folds_plumbing(jdk):
    with hung(jdk, "for-ever") as jvm:
        text = jstk("dump", jvm.pid).stdout
        whole = jstk("dump", jvm.pid, "--all-frames").stdout
        theirs = jdk.jcmd(jvm.pid, "Thread.print", "-l")
    assert text.startswith("Deadlock: ") and '"VM Periodic Task Thread" ' in text and 'owned by ""' not in text
    assert "JavaCalls::call_helper" in whole and "JavaCalls" not in text and "Java_jstk_test_Natives_lockMutex" in text
    ids = re.findall(r'^".* tid=(0x\w+)', text, re.MULTILINE)
    assert re.search(r'^"main" .* elapsed=[\d.]+s ', text, re.MULTILINE)
    assert len(set(ids)) == len(ids) == len(re.findall(r'^".* nid=', text, re.MULTILINE))
    for name in ("upgrader", "mixed-1"):
        assert re.search(rf'^"{name}".* (tid=\w+)', theirs, re.MULTILINE)[1] in re.search(rf'^"{name}".*', text, re.MULTILINE)[0]
    wanted = re.findall(r"^\t- (?:waiting on the Class init.*|<0x\w+> \(a .*Lock\$NonfairSync\))", theirs, re.MULTILINE)
    assert wanted and not [line for line in wanted if re.sub("<.*>", "", line) not in re.sub("<0x.*>", "", text)]


def test_stall_that_is_over_is_laid_to_where_the_thread_was_then():
    def dump(second, method, **more):
        frame = {"kind": "java", "class": "shop.Batch", "method": method, "signature": "()V", "location": 0, "mode": "c2"}
        thread = {"name": "batch", "id": 9, "tid": 9, "state": "RUNNABLE", "frames": [frame], "end": "root", **more}
        return json.dumps(
            {"type": "dump", "time_us": 10**15 + second * 10**6, "reason": "periodic", "threads": [thread], "deadlocks": []}
        )

    Path("two.jsonl").write_text(f"{dump(0, 'crunch', holds_up_safepoint=True)}\n{dump(1, 'nap')}\n")
    text = jstk("why", "two.jsonl").stdout
    assert 'by "batch" in shop.Batch.crunch' in text and "Batch.nap" not in text


@by_both_ways
def test_a_descriptor_that_is_used_again_is_not_taken_for_the_first(any_jdk, way):
    with any_jdk.start([], "ShortConnections") as jvm:
        jvm.expect()
        kinds = []
        while kinds.count("socket") < 10 and len(kinds) < 300:
            kinds.append(thread_named(jstk_dump(jvm.pid, *way), "caller").get("io", {}).get("kind"))
    assert "socket" in kinds and "file" not in kinds


@pytest.mark.usually("jdk25-agent")
@by_both_ways
def test_a_thread_that_was_caught_at_work_is_not_said_to_wait(jdk, way):
    with jdk.start(["-Xint"], "Napping") as jvm:
        jvm.expect()
        at_work = []
        for _ in range(300):
            nappers = [thread for thread in jstk_dump(jvm.pid, *way)["threads"] if thread["name"] == "napper"]
            at_work += [thread for thread in nappers if "jstk.test.Napping.work" in labels(thread)]
            if len(at_work) >= 12:
                break
    assert {(thread["state"], "waits_for" in thread) for thread in at_work} == {("RUNNABLE", False)}
