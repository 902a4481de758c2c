"""The walker and the dumps under every collector and mode that users run."""
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from dumps import deadlocks, thread_named
from jvms import Jdk, agent, await_records, read_records, wait_for
from stepping import check_steps, step

UNLOCK = "-XX:+UnlockExperimentalVMOptions"
# Those that do not affect each other share a run. The other tests cover the defaults and G1.
CONFIGURATIONS = {
    "serial-int": ["-XX:+UseSerialGC", "-Xint"],
    "checked": ["-Xcheck:jni"],
    "parallel-c1-wide": ["-XX:+UseParallelGC", "-XX:TieredStopAtLevel=1", "-XX:-UseCompressedOops", "-Xshare:off"],
    "zgc-framepointer": [UNLOCK, "-XX:+UseZGC", "-XX:+PreserveFramePointer"],
    "generational-zgc": ["-XX:+UseZGC", "-XX:+ZGenerational"],
    "shenandoah": [UNLOCK, "-XX:+UseShenandoahGC"],
    "compact-headers": ["-XX:+UseCompactObjectHeaders"],
    "comp": [
        "-Xcomp",
        "-XX:CompileCommand=quiet",
        "-XX:CompileCommand=compileonly,com/sun/tools/javac/comp/*.*",
        "-XX:CompileCommand=compileonly,jstk/*.*",
    ],
}


@pytest.fixture(params=CONFIGURATIONS)
def flags(request, jdk):
    chosen = CONFIGURATIONS[request.param]
    if not jdk.accepts(*chosen) or (request.param == "generational-zgc" and jdk.version > 21):
        pytest.skip(f"this JDK {jdk.version} has no {' '.join(chosen)}")
    return chosen


@pytest.mark.usually(
    "jdk8-parallel",
    "jdk11-zgc",
    "jdk17-shenandoah",
    "jdk21-generational",
    "jdk25-compact-",
    "jdk11-comp]",
    "jdk17-serial",
    "jdk25-checked",
)
def test_javac_equals_hotspot_and_dumps_are_whole(jdk, flags):
    def workers():
        return [thread for dump in await_records("out.json", "dump") for thread in dump["threads"] if thread["name"] == "worker"]

    options = [agent("out.json,dump=100ms"), "-Xmx128m", "-Duntil=enough", *flags]
    with jdk.start(options, "SuspendAndCompare", "Javac", 700) as program:
        # Under -Xcheck:jni a dump takes longer than its period, so the comparisons may be over before three are written.
        wait_for(lambda: len(workers()) >= 3 or program.process.poll() is not None)
        Path("enough").touch()
        # JDK 8's own launcher earns this warning from -Xcheck:jni.
        output = re.sub(r".* required to from CallStaticObjectMethod\n", "", program.finish())
        assert "warning" not in output.lower() and not re.search("^jstk", program.stderr(), re.MULTILINE)
    assert read_records("out.json")[-1]["jvm_fallbacks"] == {}
    assert len(workers()) >= 3 and {thread["end"] for thread in workers()} == {"root"}


@pytest.mark.every_build
@pytest.mark.every_pair
def test_names_and_locks_after_collections(jdk, flags):
    with jdk.start([agent("out.json,dump=off"), *flags], "Scene") as scene:
        scene.expect()
        scene.ask("gc")
        scene.ask("gc")
        scene.finish()
    (dump,) = await_records("out.json", "dump")
    assert deadlocks(dump) == [["mixed-a", "mixed-b"], ["monitor-a", "monitor-b"]]
    assert thread_named(dump, "waiter")["waits_for"]["class"] == "jstk.test.Scene$Signal"


@pytest.mark.parametrize("name", ["zgc-framepointer", "shenandoah"])
@pytest.mark.usually()
def test_stepping_through_other_barriers(loom_jdk, name):
    if not loom_jdk.accepts(*CONFIGURATIONS[name]):
        pytest.skip(f"this JDK {loom_jdk.version} has no {name}")
    check_steps(*step(loom_jdk, 1, CONFIGURATIONS[name]))


def test_classes_redefined_while_running(jdk):
    jdk.run([agent("out.json,dump=20ms")], "Redefinition")
    frames = [
        (frame["method"], frame["file"])
        for frame in thread_named(read_records("out.json", "dump")[-1], "sleeper")["frames"]
        if frame.get("class") == "jstk.test.Redefinition$Target"
    ]
    assert frames == [("unchanged", "Redefinition.java"), ("changed", "Redefinition.java")]


def test_stripped_libjvm(any_jdk, tmp_path):
    home = tmp_path / "jdk"
    shutil.copytree(
        any_jdk.home, home, ignore=shutil.ignore_patterns("jmods", "src.zip"), ignore_dangling_symlinks=True
    )
    (library,) = home.rglob("server/libjvm.so")
    subprocess.run(["strip", "--remove-section=.note.gnu.build-id", library], check=True)
    Jdk(home, any_jdk.version).run([agent("out.json")], "Scene")
    shutil.rmtree(home)
    waiter = thread_named(read_records("out.json", "dump")[-1], "waiter")
    in_libjvm = [frame for frame in waiter["frames"] if frame.get("library") == "libjvm.so"]
    assert waiter["end"] == "root" and all(int(frame["offset"], 16) > 0 for frame in in_libjvm)
    assert {frame.get("symbol") for frame in in_libjvm} == {None, "JVM_MonitorWait"}
