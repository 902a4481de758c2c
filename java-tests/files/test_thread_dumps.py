"""`jstk why` on other tools' thread dumps and on hs_err files, against what those say themselves."""
import gzip
import json
import re
import time
from pathlib import Path

import pytest

from incidents import all_incidents, compile_incidents, running
from jvms import jstk, wait_for


def why(*files, status=0):
    return json.loads(jstk("why", *files, "--format=json", status=status).stdout)


def essence(dump):
    threads = [(one["name"], one["state"], one.get("waits_for", {}).get("owner"), len(one["frames"])) for one in dump["threads"]]
    return sorted(threads, key=repr), sorted(map(sorted, dump["deadlocks"])), dump["time_us"]


def jstack_of(jdk, scene, *options):
    with jdk.start([], "Hangs" if scene else "Scene", *[scene] * bool(scene)) as jvm:
        jvm.expect()
        return jdk.jcmd(jvm.pid, "Thread.print", *options)


@pytest.mark.every_build
def test_threads_and_deadlocks_are_those_of_jstack(jdk):
    text = jstack_of(jdk, "")
    Path("dump.txt").write_text(text)
    dump = why("dump.txt")
    threads, _, cycles = text.partition("Found one Java-level deadlock")
    assert [each["name"] for each in dump["threads"]] == re.findall(r'^"(.*?(?:\n.*)??)" .*prio=', threads, re.M)
    assert sum(len(each["frames"]) for each in dump["threads"]) == threads.count("\n\tat ")
    # JDK 8 also lists a thread that only waits for a cycle.
    theirs = [set(re.findall(r'which is held by "(.*)"', part)) for part in cycles.split("Found one")]
    assert theirs and sorted(map(sorted, dump["deadlocks"])) == sorted(map(sorted, theirs))
    assert dump["findings"][0]["kind"] == "deadlock" and "spinning" in dump["cannot_tell"]


def as_docker_json(lines):
    return "".join(json.dumps({"log": line + "\n", "stream": "stdout", "time": "2030-01-31T03:00:00Z"}) + "\n" for line in lines)


LOGS = {
    "windows": lambda lines: "\ufeff" + "\r\n".join(lines),
    "web": lambda lines: "\n".join(lines).replace("\t", "    ").replace(" ", "\u00a0"),
    "kubernetes": lambda lines: "".join(f"2030-01-31T03:00:00.{i}Z stdout F {line}\n" for i, line in enumerate(lines)),
    "compose": lambda lines: "".join(f"shop-1  | {line}\n" for line in lines),
    "journald": lambda lines: "".join(f"Jan 31 03:00:00 web-1 java[7]: {line.strip()}\n" for line in lines if line),
    "syslog": lambda lines: "".join("Jan 31 03:00:00 web-1 java: " + line.replace("\t", "#011") + "\n" for line in lines),
    "docker": as_docker_json,
    "noise": lambda lines: "start\n" * 20000 + "\n".join(lines).replace("\n\tat ", "\nINFO sold 1 at noon\n\tat ", 9),
}


def test_a_dump_reads_the_same_inside_any_log(any_jdk):
    text = jstack_of(any_jdk, "", "-l")
    Path("dump.txt.gz").write_bytes(gzip.compress(text.encode()))
    clean = essence(why("dump.txt.gz"))
    for name, wrap in LOGS.items():
        Path(name).write_text(wrap(text.splitlines()), newline="")
        assert essence(why(name)) == clean, name
    Path("cut.txt").write_text(text[:text.index('"Signal Dispatcher"')])
    assert "cut off" in jstk("why", "cut.txt", status=1).stderr


@pytest.mark.usually("jdk8", "jdk25")
def test_several_dumps_show_what_lasts(jdk):
    with jdk.start([], "Hangs", "convoy") as jvm, jdk.start([], "Hangs", "convoy") as other:
        jvm.expect()
        other.expect()
        Path("dump-9.txt").write_text(jdk.jcmd(jvm.pid, "Thread.print", "-l"))
        time.sleep(1)
        Path("dump-10.txt").write_text(jdk.jcmd(jvm.pid, "Thread.print", "-l"))
        Path("other.txt").write_text(jdk.jcmd(other.pid, "Thread.print", "-l"))
    (finding,) = why("dump-10.txt", "dump-9.txt")["findings"]
    assert (finding["kind"], finding["culprits"], len(finding["blocked"])) == ("convoy", ["holder"], 3)
    assert why("dump-9.txt", "other.txt")["findings"] == []
    assert "Hangs.askSilentServer" in jstk("report", "dump-9.txt", "dump-10.txt").stdout


def test_loaders_of_caches_that_wait_for_each_other(any_jdk):
    compile_incidents()
    (incident,) = [each for each in all_incidents() if each.name == "GuavaLoadersCross"]
    with running(incident, any_jdk, "broken") as program:
        wait_for(lambda: any_jdk.jcmd(program.pid, "Thread.print").count("waitForLoadingValue") >= 2)
        dumps = any_jdk.jcmd(program.pid, "Thread.print", "-l")
        time.sleep(5)
        Path("dumps.txt").write_text(dumps + any_jdk.jcmd(program.pid, "Thread.print", "-l"))
    finding = why("dumps.txt")["findings"][0]
    assert (finding["kind"], finding["culprits"]) == ("deadlock", ["pool-1-thread-1", "pool-1-thread-2"])
    assert "asks for one that another loads" in finding["summary"]


def test_jcmds_files_and_jstks_own_text(any_jdk):
    with any_jdk.start([], "Hangs", "for-ever") as jvm:
        jvm.expect()
        jstk("dump", jvm.pid, "-o", "own.txt")
        own = why(jvm.pid, "-d", "100ms")
    assert sorted(map(sorted, why("own.txt")["deadlocks"])) == sorted(map(sorted, own["deadlocks"]))
    if any_jdk.version < 25:
        pytest.skip(f"this JDK {any_jdk.version} has no locks in Thread.dump_to_file")
    with any_jdk.start([], "Hangs", "convoy") as jvm:
        jvm.expect()
        for form in ("json", "plain"):
            any_jdk.jcmd(jvm.pid, "Thread.dump_to_file", f"-format={form}", Path(form).resolve())
    containers = json.loads(Path("json").read_text())["threadDump"]["threadContainers"]
    listed = [thread for each in containers for thread in each["threads"]]
    for dump in map(why, ("json", "plain")):
        assert {each["name"] for each in dump["threads"]} == {each["name"] for each in listed}
        assert {each["waits_for"]["owner"] for each in dump["threads"] if each["state"] == "BLOCKED"} == {"holder"}
        assert dump["time_us"] / 1e6 == pytest.approx(time.time(), abs=100)


@pytest.mark.every_build
def test_hs_err_names_the_fault_and_keeps_the_environment_to_itself(jdk):
    flags = ["-Dpassword=hunter2", "-Xss1m", "-XX:+IgnoreUnrecognizedVMOptions", "-XX:-CreateCoredumpOnCrash"]
    with jdk.start(flags, "Lifetime") as jvm:
        jvm.expect()
        jvm.send("crash")
        Path("stdout.txt").write_bytes(jvm.process.stdout.read())
    report = wait_for(lambda: next(Path().glob("hs_err*.log"), None))
    (finding,) = why(report)["findings"]
    assert finding["kind"] == "crash" and finding["places"] == ["jstk.test.Lifetime.writeToNowhere"]
    assert re.search(rf"Process {jvm.pid} crashed with SIGSEGV at the address 0x18 in .*libjvm.so", finding["summary"])
    assert "SIGSEGV" in why("stdout.txt")["findings"][0]["summary"]
    jstk("why", report, "-o", "crash.html")
    assert "-Xss1m" in Path("crash.html").read_text() and "hunter2" not in Path("crash.html").read_text()


def test_hs_err_says_which_memory_ran_out(any_jdk):
    if any_jdk.version < 21:
        pytest.skip(f"this JDK {any_jdk.version} has no -XX:MallocLimit")
    limit = ["-XX:+UnlockDiagnosticVMOptions", "-XX:NativeMemoryTracking=summary", "-XX:MallocLimit=1m:oom"]
    any_jdk.run([*limit, "-XX:-CreateCoredumpOnCrash"], "Lifetime", status=1)
    assert re.search("ran out of native memory: .*failed to allocate", jstk("why", *Path().glob("hs_err*.log")).stdout)


@pytest.mark.parametrize(
    "content, words",
    [(b"PK\3\4\0\0", "zip"), (b"[0.1s][info][gc] Using G1\n", "GC log"), (b"", "empty"), (b'{"threadDump": {', "cut off")],
)
def test_a_file_of_another_kind_is_named(content, words):
    Path("file").write_bytes(content)
    assert words in jstk("why", "file", status=1).stderr
