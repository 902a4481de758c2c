"""The commands of docs/guides and of the README, on a service with planted faults."""
import os
import re
import shlex
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from footprint import footprint
from guides import guide_commands, run_guide_command, running_guide_command
from jvms import BUILD, COMMAND, PROJECT, Program, agent, class_path_with, jstk, wait_for
from other_users import needs_root, require_namespaces

pytestmark = pytest.mark.usually("jdk21", "links")


def start_shop(jdk, fault, flags=()):
    shop = jdk.start(["-Xmn8m", *flags], "shop.Shop")
    shop.expect()
    shop.ask(fault)
    return shop


def follow(guide, *arguments, skipped=0, **options):
    """Runs its commands in order, and returns what each has printed."""
    outputs = [run_guide_command(guide, command, *arguments, **options).stdout for command in guide_commands(guide)[skipped:]]
    print(*outputs, sep="\n========\n")
    return outputs


def heaviest(report, heading="Nearest code"):
    return re.search(rf"{heading}.*\n(.*)", report)[1]


def test_it_hangs(jdk):
    with start_shop(jdk, "hang") as shop:
        time.sleep(0.5)
        listing, findings, dump = follow("hang", shop.pid)
    assert re.search(rf"{shop.pid} .*shop.Shop", listing)
    assert (
        re.search(r"3 threads wait for a shop.Stock that .* reads from 127.0.0.1", findings) and "shop.Warehouse.ask" in findings
    )
    assert "shop.Stock.reserve" in dump and "3 threads" in dump


def test_cpu_is_at_its_limit(jdk):
    with start_shop(jdk, "cpu") as shop:
        answer = run_guide_command("cpu", "why", shop.pid, "5s").stdout
        table, _ = follow("cpu", shop.pid, skipped=1)
    assert "shop.Mail.findAddress" in answer and "http-" in table and "findAddress" in Path("profile.html").read_text()


def test_the_heap_fills_up(jdk):
    with start_shop(jdk, "full", ["-Xmx128m"]) as shop:
        assert re.search(r"Full heap\n.*static shop.Visits.ALL", run_guide_command("memory", "why", shop.pid).stdout)
    with start_shop(jdk, "leak", ["-XX:-FastTLABRefill"] * (jdk.version < 11)) as shop, ThreadPoolExecutor() as pool:
        assert "static shop.Visits.ALL" in run_guide_command("memory", "heap", shop.pid).stdout
        if jdk.version < 11:
            run_guide_command("memory", "--live", shop.pid, "4s", replacing={"--live": "--alloc"})
            assert "shop.Prices.total" in heaviest(run_guide_command("memory", "--profile alloc").stdout)
            return
        following = pool.submit(follow, "memory", shop.pid, "4s", skipped=2)
        while not following.done():
            shop.ask("gc")
            time.sleep(0.1)
        _, heap, allocated = following.result()
    assert re.search(r"shop.Visits.remember  long\[\].*still growing", heaviest(heap))
    assert "shop.Prices.total" in heaviest(allocated)


def test_it_is_killed_for_its_size(jdk):
    with footprint(jdk, orders=["malloc_free 150"]) as jvm:
        at_once = run_guide_command("killed", "why", jvm.pid).stdout
        jvm.ask("leak native 0")
        growth = run_guide_command("killed", "-d", jvm.pid).stdout
    assert "1. Malloc retention" in at_once and "at jstk.test.Footprint.decodeImage" in growth


def test_latency_spikes(jdk):
    with start_shop(jdk, "spikes") as shop:
        answer = run_guide_command("latency", "why", shop.pid, "5s").stdout
        _, report = follow("latency", shop.pid, "3s", skipped=1)
    assert re.search(r"Spike.*\n.*shop.Warehouse.count", answer), answer
    assert "shop.Stock.reserve" in heaviest(report, "--profile lock:")
    assert "shop.Warehouse.count" in heaviest(report, "--profile lockowner:")


def test_it_was_slow_last_night(jdk):
    (options,) = re.findall(r"libjstk.so=(\S+)", (PROJECT / "docs/guides/last-night.md").read_text())
    times = {"/var/log/jstk": "history"}
    with start_shop(jdk, "none", [agent(options.replace("/var/log/jstk", "history"))]) as shop:
        for shown, fault in (("02:00", "none"), ("02:50", "cpu"), ("03:00", "cpu"), ("03:10", "none")):
            time.sleep(1.5)
            times[f" {shown}"] = time.strftime(" %Y-%m-%dT%H:%M:%SZ", time.gmtime())
            shop.ask(fault)
        shop.finish()
    answer, _, change = follow("last-night", replacing=times)
    assert "shut down in order" in answer and "findAddress" in Path("night.html").read_text()
    assert "shop.Mail.findAddress" in heaviest(change, "Heavier")


def test_it_starts_slowly(jdk):
    java = shlex.join(jdk.command(class_path_with("clojure"), "Lifetime", "slow"))
    run_guide_command("slow-start", "record", replacing={"java -jar app.jar": java})
    answer = run_guide_command("slow-start", "why").stdout
    # The program ends right after its last wait, which is for a server in the same JVM.
    assert re.search(r"Slow start.*\n.*Lifetime.readConfig", answer) and "Lifetime$Rates" in answer


def test_a_file_from_a_colleague(jdk):
    with start_shop(jdk, "hang") as shop, Path("threads.txt").open("w") as file:
        for _ in range(3):
            time.sleep(1)
            file.write(jdk.jcmd(shop.pid, "Thread.print", "-l"))
        file.flush()
        answer, _ = follow("file", shop.pid)
    assert re.search(r"Convoy.*\n.*shop.Stock", answer) and "Convoy" in Path("incident.html").read_text()


def test_an_asynchronous_request(jdk):
    names = {"com.shop.Orders": "jstk.test.Tasks"}
    with jdk.start([agent("traceable")], "Tasks") as jvm:
        jvm.expect()
        with running_guide_command("slow-request", "--tasks", jvm.pid, names) as recorder:
            wait_for(lambda: "matches 1 method" in recorder.stderr())
            wait_for(lambda: jvm.ask("call") is not None and recorder.has_output(0))
            recorder.expect(r" +at .* a task from jstk.test.Tasks.checkOut:\d+ waited \d\d\d ms in a queue.*")


def test_it_crashed(jdk, monkeypatch):
    if Path("/proc/sys/kernel/core_pattern").read_text().strip() != "core":
        pytest.skip("this kernel writes core files elsewhere")
    monkeypatch.setenv("MALLOC_ARENA_MAX", "1")
    small = "-Xmx32m -XX:+UseSerialGC -XX:ReservedCodeCacheSize=16m -XX:CompressedClassSpaceSize=16m".split()
    with Program(["prlimit", "--core=unlimited", *jdk.command(small, "shop.Shop")]) as shop:
        shop.expect()
        shop.send("crash")
        shop.process.wait(60)
    (core,) = Path().glob("core*")
    findings, dump, elsewhere = follow("crash", replacing={"core.4711": core, "/mnt/image": "/"})
    core.unlink()
    assert "shop.Images.release" in findings and elsewhere.splitlines()[2:] == dump.splitlines()[2:]
    # Some builds of the JVM jump to free, and leave no frame of their own.
    assert re.search(r"free\S* \(libc.so.6\)\n(.*libjvm.so\)\n)*.*Unsafe.freeMemory", dump)


@needs_root
def test_it_runs_in_a_container(jdk):
    unshare = ["unshare", "--mount", "--pid", "--net", "--fork", "--kill-child", "--mount-proc"]
    require_namespaces(unshare)
    with Program([*unshare, *jdk.command([], "Hangs", "forgotten")]) as container:
        container.expect()
        pid = Path(f"/proc/{container.pid}/task/{container.pid}/children").read_text().strip()
        listing, from_host = follow("container", pid)
        (inside,) = re.findall(r"^docker exec shop \S+ (.*)", (PROJECT / "docs/guides/container.md").read_text(), re.M)
        from_inside = jstk("-t", pid, "-m", "-p", "-n", COMMAND, *inside.split(), command="nsenter", status=None).stdout
    assert re.search(rf"{pid} .*Hangs", listing)
    assert 'held by "forgetful"' in from_host and 'held by "forgetful"' in from_inside


def test_i_am_writing_an_agent(jdk):
    subprocess.run(["cmake", "--install", BUILD, "--prefix", Path(".local").absolute()], check=True)
    Path("examples").symlink_to(".local/share/doc/jstk/examples")
    with_cmake, without = re.findall(r"```sh\n(.*?)```", (PROJECT / "docs/guides/agent.md").read_text(), re.S)
    *building, running = with_cmake.splitlines()
    script = "\n".join([*building, without])
    subprocess.run(["bash", "-ec", script], check=True, env={**os.environ, "HOME": os.getcwd(), "JAVA_HOME": jdk.home})
    for flag in (running.split()[1], "-agentpath:$PWD/libhello_agent.so"):
        said = jdk.run([flag.replace("$PWD", os.getcwd())], "Crowd", "platform", 1, 1).stdout
        assert re.search(r"^crowd-1: park@-1 park@\d+ parkForever@", said, re.M)


def test_links_of_the_manual_lead_somewhere():
    def anchors(page):
        return {
            re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in re.findall(r"^#+ (.*)", page.read_text(), re.M)
        }

    broken = []
    for page in [PROJECT / "README.md", *PROJECT.glob("docs/**/*.md")]:
        for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


@pytest.mark.usually()
def test_the_test_command_says_why_it_skips():
    """The chosen test is skipped for lack of a collector."""
    unset = ["-u", "CI", "-u", "JSTK_OTEL_COLLECTOR", "-u", "PYTEST_ADDOPTS"]
    command = ["env", *unset, "JSTK_CLASSES_ARE_BUILT=1", sys.executable, "-m", "pytest", "-q", "-n1", "-k", "real_collector"]
    result = subprocess.run(command, cwd=PROJECT, capture_output=True, text=True)
    assert "1 skipped: JSTK_OTEL_COLLECTOR does not name a collector" in result.stdout, result
