"""lock, safepoint and kernel, against the program's own clocks and the JVM's log."""
import re
from pathlib import Path

import pytest

from jvms import POLLLESS, Program, agent, counts_in, jstk, read_records
from other_users import STRANGER, needs_root, public_command, public_folder
from profiles import COLLECTORS, collapsed, collector_flags, recording, samples_in

CLASSES = {
    "inMonitor": "jstk.test.Contention$Till",
    "inLock": "java.util.concurrent.locks.ReentrantLock",
    "inMutex": "pthread_mutex_t",
}


@pytest.mark.parametrize("waits", ["long", "short"])
@pytest.mark.parametrize("collector", COLLECTORS)
@pytest.mark.usually("G1-long", "jdk(8|25)-Parallel-short", "jdk21-Z-long")
@pytest.mark.every_build
def test_time_lost_on_each_kind_of_lock(jdk, collector, waits):
    with jdk.start(collector_flags(jdk, collector), "Contention") as program:
        program.expect()
        with recording(program, "--lock=500us"):
            truth = counts_in("\n".join(program.ask(waits)))
        assert program.finish() == ""
    stacks = collapsed("out.json", "--profile=lock")
    for method, lock in CLASSES.items():
        lost = sum(time for frames, time in stacks.items() if frames[-1] == lock and f"jstk.test.Contention.{method}" in frames)
        assert lost == pytest.approx(truth[method], rel=0.1), method
    assert samples_in(stacks, "jstk.test.Contention.dawdle") == 0, "the owner's sleep is no wait for the lock"
    if waits == "long":
        owners = collapsed("out.json", "--profile=lockowner")
        assert {frames[-1] for frames in owners if "jstk.test.Contention.dawdle" in frames} == set(CLASSES.values())
        assert samples_in(owners, "jstk.test.Contention.dawdle") > 0.8 * owners.total()


def test_idle_threads_lose_nothing_and_an_endless_wait_counts(jdk):
    with jdk.start([], "Contention") as program:
        program.expect()
        with recording(program, "--lock"):
            program.ask("idle")
        assert collapsed("out.json", "--profile=lock").total() < 40e6
        with recording(program, "--lock"):
            program.ask("for ever")
    [wait] = [record for record in read_records("out.json", "lock") if record["thread"] == "waiter"]
    assert wait["unfinished"] and wait["lost_ns"] > 200e6 and wait["class"] == CLASSES["inLock"]
    assert {record["thread"] for record in read_records("out.json", "lock_owner")} == {"main"}


def logging_stalls(jdk):
    return ["-Xloggc:stalls.log", "-XX:+PrintGCApplicationStoppedTime"] if jdk.version == 8 else ["-Xlog:safepoint:stalls.log"]


def logged_stalls(text):
    """Of each safepoint, the nanoseconds to reach it and in all."""
    old = re.findall(r"stopped: ([\d.]+) seconds, Stopping threads took: ([\d.]+)", text)
    new = re.findall(r"Reaching safepoint: (\d+) ns.*Total: (\d+) ns", text)
    return [(float(reach) * 1e9, float(total) * 1e9) for total, reach in old] + [tuple(map(int, pair)) for pair in new]


def shows_plumbing_as_caller(report):
    """A thread that is just starting can be sampled in the function itself, and that sample has to be shown."""
    by_total, stacks = report.split("Methods by total")[1].split("\nStacks")
    return "JavaCalls::call_helper" in by_total or bool(re.search(r"^ +JavaCalls::call_helper$", stacks, re.M))


@pytest.mark.usually("jdk(8|25)")
def test_first_screen_names_each_planted_fault(jdk):
    with jdk.start([*POLLLESS, "-XX:+UseParallelGC", *logging_stalls(jdk)], "LeakyShop") as shop:
        shop.expect()
        shop.ask("1")
        earlier = len(logged_stalls(Path("stalls.log").read_text()))
        heap = "--live" if jdk.version > 8 else "--alloc"
        with recording(shop, "--cpu", "--wall", heap, "--nativemem", "--lock", "--events=safepoint"):
            shop.ask("4")
        shop.finish()
    screen = "\n".join(jstk("report", "out.json").stdout.splitlines()[:36])
    parts = dict(re.findall(r"^--profile (\w+): .*\n((?: .*\n)*)", screen + "\n", re.M))
    assert "LeakyShop.rememberVisit" in parts["live" if jdk.version > 8 else "alloc"], screen
    assert re.search(r"compressReply .*Deflater.*still growing", parts["nativeleak"]), screen
    assert re.search(r"leakByMalloc .*still growing", parts["nativeleak"]), screen
    assert re.match(r".*reserveStock .*ReentrantLock", parts["lock"]), screen
    assert "Splits.sleep" in parts["lockowner"] and "sumUpDay" in parts["safepoint"], screen
    assert re.search(r"^The JVM stood still .* waiting for accountant", screen, re.M), screen

    stalls = [record for record in read_records("out.json", "safepoint") if record["reach_ns"] > 50e6]
    logged = logged_stalls(Path("stalls.log").read_text())[earlier:]
    assert stalls and all("accountant" in stall["held_up_by"] for stall in stalls)
    for stall in stalls:
        assert pytest.approx((stall["reach_ns"], stall["duration_ns"]), abs=3e6) in logged
    assert any(re.search("SystemGC|ParallelGCCollect", stall["operation"]) for stall in stalls)

    cpu = jstk("report", "out.json", "--profile=cpu").stdout
    assert re.search(r"LeakyShop.findAddress +(mostly )?in java.util.regex.Matcher.find", "\n".join(cpu.splitlines()[:12])), cpu
    assert not shows_plumbing_as_caller(cpu) and "-exec-* (" in cpu
    assert shows_plumbing_as_caller(jstk("report", "out.json", "--profile=cpu", "--all-frames", "--top=99").stdout)
    busy, idle = jstk("report", "out.json", "--profile=wall").stdout.split("Idle, and left out")
    assert "reserveStock" in "\n".join(busy.splitlines()[:12]) and "futex" not in busy and "-exec-*" in idle
    # It does work for a moment at each new connection.
    assert sum(map(int, re.findall(r"(\d+) +\S+% +\S+-Acceptor", busy))) < 30


def test_safepoints_from_launch_last_as_long_as_the_jvm_logs(jdk):
    with jdk.start([*logging_stalls(jdk), agent("out.json,events=safepoint,dump=off")], "Scene") as scene:
        scene.expect()
        scene.ask("gc")
        scene.finish()
    longest = max(read_records("out.json", "safepoint"), key=lambda stall: stall["duration_ns"])
    assert pytest.approx(longest["duration_ns"], rel=0.5) in [total for _, total in logged_stalls(Path("stalls.log").read_text())]
    assert read_records("out.json")[0]["time_us"] < longest["time_us"] < read_records("out.json")[-1]["time_us"]


def test_safepoints_without_counters_say_so(any_jdk):
    said = any_jdk.run(["-XX:-UsePerfData", agent("out.json,events=safepoint")], "Contention").stderr
    assert "start it without -XX:-UsePerfData" in said


@needs_root
def test_kernel_frames(any_jdk):
    with any_jdk.start([], "Workloads", "WebServer") as server:
        server.expect()
        assert jstk("record", server.pid, "--kernel", "--cpu=1ms", "-d", "2s", "-o", "out.json").stderr == ""
    in_kernel = [frames for frames in collapsed("out.json") if frames[-1].endswith("_[k]")]
    sending = [frames for frames in in_kernel if "tcp_sendmsg_[k]" in frames]
    elsewhere = [frames for frames in sending if not any(re.search(r"\.(writev?|socketWrite)0", f) for f in frames)]
    assert sending and not elsewhere
    assert all(int(frame["pc"], 16) == 0 for frame in read_records("out.json", "frame") if frame.get("library") == "kernel")


@needs_root
def test_kernel_frames_stay_with_the_call_that_made_them(any_jdk):
    any_jdk.run([agent("out.json,cpu=500us,kernel,dump=off,threads=main")], "Signals", "blockAndRead")
    stacks = collapsed("out.json")
    unblocking = [frames for frames in stacks if "jstk.test.Natives.blockTrap" in frames]
    assert samples_in(stacks, "vfs_read_[k]") > 10 and unblocking
    assert not [frames for frames in unblocking if "vfs_read_[k]" in frames]


@needs_root
def test_profiles_without_root_and_the_reason_for_no_kernel_frames(any_jdk):
    with public_folder(any_jdk) as folder:
        folder.chmod(0o777)
        flags = [f"-agentpath:{folder}/libjstk.so={folder}/out.json,kernel,alloc=1k,nativemem=1k,lock,events=safepoint"]
        with Program(public_command(folder, flags, "Contention"), **STRANGER) as program:
            program.expect()
            program.ask("long")
            program.finish()
        written = {record["type"] for record in read_records(folder / "out.json")}
    is_forbidden = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) > 1
    assert ("no kernel frames" in program.stderr() and "perf_event_paranoid" in program.stderr()) == is_forbidden
    assert {"sample", "alloc", "nativemem", "nativeleak", "lock", "lock_owner"} <= written
