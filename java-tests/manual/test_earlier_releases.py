"""What was written against a release must go on working, and what it has stored must open."""
import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from histories import pieces_in, records_in
from jvms import AGENT, CACHE, PROJECT, TESTS, agent, jstk, wait_for
from otlp import Receiver, request_type
from profiles import collapsed, resolved

COMMIT = "12d898d"
# Between them they have each option of that release.
COMMAND_LINES = """
ps
dump PID --format text --java-only --group --threads 'http-*' --depth 50 --capture signal --signal SIGTRAP
dump PID --format pstack --force -o dump.txt
dump PID --format json --agent AGENT --output dump.json
record PID -d 1s -o profile.html
record PID --duration 300ms --watchdog=off --wall --format collapsed -o waiting.txt
record PID -d 600ms --cpu=1ms --cpuclock=timer --wall=10ms --dump=100ms --events=gc+monitor --maxsize=9m -o out.json
record PID -d 300ms --trace='*Stock.reserve' --jni --threshold=1us --rate=off --stacks=off --jitdump=. -o -
print out.json --json --type sample
print out.json --java-only --group
report out.json --lines --top 3 --from 0s --to 90s --include shop --exclude Mail --java-only
report out.json --clock wall --thread 'http-*' --threads main -o http.pb.gz
report out.json --format collapsed --by-thread
report out.json --format perfetto --output out.perfetto
"""
# With these, they have each option of 0.2.0 too. Those of `push` are in history/test_push.py.
LATER_COMMAND_LINES = """
why PID -d 200ms --force --format json
top PID -n 1 -d 100ms
dump PID --all-frames -o dump.txt.gz
record PID -d 500ms --alloc=64k --live --lock=1ms --nativemem=64k --cpu --kernel=off --events=safepoint -o all.jsonl.gz
record PID -d 500ms --history=h --keep=1h --label='*Stock.reserve:arg0' --wall --dump=100ms
record PID -d 300ms --trace='*Stock.reserve' --show=this --when='arg0!=x' --calltree
why h --from -1h --to 1h --jvm Shop
report h --profile wall --all-frames --base-from 0s --base-to 200ms --base out.json
report all.jsonl.gz --profile alloc --format jfr -o out.jfr
report all.jsonl.gz -o out.otlp
print h --from 0s --jvm shop.Shop
"""
STORED = TESTS / "stored/0.2.0"
# With the types that its header gave them.
FUNCTIONS = """
#include "jstk.h"
jvmtiError (*trace)(jvmtiEnv*, jthread, jint, jint, jvmtiFrameInfo*, jint*) = jstk_GetStackTrace;
jvmtiError (*count)(jvmtiEnv*, jthread, jint*) = jstk_GetFrameCount;
jvmtiError (*location)(jvmtiEnv*, jthread, jint, jmethodID*, jlocation*) = jstk_GetFrameLocation;
jvmtiError (*all)(jvmtiEnv*, jint, jvmtiStackInfo**, jint*) = jstk_GetAllStackTraces;
jvmtiError (*list)(jvmtiEnv*, jint, const jthread*, jint, jvmtiStackInfo**) = jstk_GetThreadListStackTraces;
jvmtiError (*install)(jvmtiEnv*) = jstk_install;
"""


def build_agent(jdk, include, source):
    folders = [f"-I{folder}" for folder in (include, jdk.home / "include", jdk.home / "include/linux")]
    linking = ["-shared", f"-Wl,-z,defs,-rpath,{AGENT.parent}", AGENT]
    compiler = ["gcc", *os.environ.get("CFLAGS", "").split()]
    subprocess.run([*compiler, "-fPIC", "-Werror", *folders, source, *linking, "-o", "libown.so"], check=True)
    return f"-agentpath:{Path.cwd()}/libown.so"


@pytest.fixture
def first_release():
    """Its sources and its build, from this repository's history."""
    folder = CACHE / f"releases/{COMMIT}"
    if not (folder / "build/jstk").exists():
        archive = subprocess.run(["git", "archive", COMMIT], cwd=PROJECT, capture_output=True)
        if archive.returncode != 0:
            pytest.skip("this clone lacks the commit of release 0.1.0")
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
        subprocess.run(["cmake", "-S", folder, "-B", folder / "build"], check=True)
        subprocess.run(["cmake", "--build", folder / "build", "-j2"], check=True)
    return folder


def test_their_command_lines(any_jdk):
    options = "file=own.json,dump=off,events=none,duration=1h,interpose,log=debug,logfile=log.txt"
    with any_jdk.start([agent(options)], "shop.Shop") as shop:
        shop.expect()
        for line in filter(None, (COMMAND_LINES + LATER_COMMAND_LINES).splitlines()):
            words = shlex.split(line.replace("PID", str(shop.pid)).replace("AGENT", str(AGENT)))
            printed = jstk(*words).stdout
            output = next((words[i + 1] for i, word in enumerate(words) if word in ("-o", "--output")), "-")
            assert printed or "--history" in line if output == "-" else Path(output).stat().st_size > 0, line


def test_its_functions_have_the_same_types(any_jdk):
    Path("functions.c").write_text(FUNCTIONS)
    build_agent(any_jdk, PROJECT / "include", "functions.c")
    assert subprocess.run(["nm", "-Du", "libown.so"], capture_output=True, text=True).stdout.count(" jstk_") == 6


@pytest.mark.usually()
def test_agent_compiled_against_its_header(any_jdk, first_release):
    own = build_agent(any_jdk, first_release / "include", first_release / "examples/hello_agent/hello_agent.c")
    assert " main@" in any_jdk.run([own], "shop.Shop").stdout


@pytest.mark.usually()
def test_agent_of_another_release_gets_one_line_and_is_read_from_outside(any_jdk, first_release):
    with any_jdk.start([f"-agentpath:{first_release}/build/libjstk.so"], "shop.Shop") as shop:
        shop.expect()
        result = jstk("dump", shop.pid, "--format=json")
        assert json.loads(result.stdout)["via"] == "outside" and '"customers"' in result.stdout
        assert result.stderr.count("\n") == 1 and "of another release" in result.stderr
        assert "shop.Prices.total" in jstk("record", shop.pid, "-d", "2s", "--cpu=1ms").stdout
        assert "of another release" in jstk("record", shop.pid, "-d", "1s", "--alloc", status=1).stderr
    with any_jdk.start([agent()], "Lifetime") as jvm:
        jvm.expect()
        # That release's command misreads a JVM that is just loading a class.
        wait_for(lambda: "FileInputStream.readBytes" in jstk("dump", jvm.pid).stdout)
        result = jstk("dump", jvm.pid, command=first_release / "build/jstk")
        assert "Lifetime.main" in result.stdout and "of another release" in result.stderr


@pytest.mark.parametrize("name", ["recording.jsonl.gz", "history"])
def test_what_0_2_0_has_stored_opens_whole(name):
    path = STORED / name
    records = [record for piece in (pieces_in(path) if path.is_dir() else [path]) for record in records_in(piece)]
    assert records[0]["jstk_version"] == "0.2.0"
    printed = resolved(path)
    assert len(printed) == sum(record["type"] not in ("frame", "stack") for record in records)
    assert "not_in_file" not in str(printed)
    for profile, kind, field in [("wall", "sample", "weight"), ("alloc", "alloc", "bytes"), ("lock", "lock", "lost_ns")]:
        stored = sum(record[field] for record in records if record["type"] == kind and record.get("clock", profile) == profile)
        assert collapsed(path, f"--profile={profile}").total() == stored > 0
    assert "shop.Warehouse.ask" in jstk("why", path).stdout and "shop.Warehouse.ask" in jstk("report", path).stdout


def test_push_goes_on_where_0_2_0_has_stopped():
    shutil.copytree(STORED / "history", "history")
    shutil.copy(STORED / "push-state.txt", "state")
    request_type()
    with Receiver() as server:
        assert "no samples that have not been sent" in jstk("push", "history", "--state=state", "--to", server.url).stderr
        jstk("push", "history", "--state=new", "--to", server.url)
    assert server.accepted
