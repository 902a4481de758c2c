"""`jstk why` explains each incident, and finds nothing in its healthy twin."""
import re
import time

import pytest

from incidents import all_incidents, compile_incidents, judge_all, running
from jvms import jstk

# One of each kind of evidence. With --thorough, score.py takes them all, once the machine is quiet.
USUAL = """ChildErrorsUnread LogQueueFull ExitInWorker CountDownSkipped RetriesForEver ExecutorForgotten FileLockHeld
    RegexBacktracks VirtualThreadsLosePermits JettyBackendSilent HikariLeak NettyHandlerBlocks""".split()


@pytest.mark.usually("jdk21")
def test_incidents_are_explained_and_twins_are_not_accused(jdk):
    chosen = [each for each in all_incidents() if each.name in USUAL]
    cases = [(each, jdk, mode) for each in chosen if int(each.jdk) <= jdk.version for mode in ("broken", "healthy")]
    if not cases:
        pytest.skip(f"this JDK {jdk.version} has no way to run the incidents, which need JDK 11")
    wrong = [f"{case[0].name} {case[2]}\n{screen}" for case, (is_right, screen) in zip(cases, judge_all(cases)) if not is_right]
    assert not wrong, "\n".join(wrong)


def test_a_third_of_the_incidents_are_in_third_party_software():
    incidents = all_incidents()
    assert len(incidents) >= 40 and 3 * sum(bool(each.jars) for each in incidents) >= len(incidents)


def test_all_views_agree_on_who_is_idle(any_jdk):
    compile_incidents()
    (incident,) = [each for each in all_incidents() if each.name == "OwnPoolLeaks"]
    with running(incident, any_jdk, "broken") as program:
        time.sleep(0.5)
        jstk("record", program.pid, "--wall=10ms", "-d", "500ms", "-o", "out.json")
        table = jstk("top", program.pid, "-n", "1", "-d", "200ms").stdout
    rows = re.findall(r"^ +[\d.]+ .* (request-\d|Finalizer|Common-Cleaner) ", table, re.M)
    assert sorted(rows[:5]) == [f"request-{i}" for i in range(5)], table
    work, idle = jstk("report", "out.json").stdout.split("Idle, and left out")
    assert "OwnPoolLeaks.render" in work and "request-" not in idle.split("\n\n")[0] and "Finalizer" in idle
    other = jstk("report", "out.json", "--app", "Run").stdout
    assert re.search(r"Nearest code of the application.*\n.*Run\.lambda", other), other


def test_a_thread_that_runs_in_a_read_has_work(any_jdk):
    if any_jdk.version < 13:
        pytest.skip("its sockets may be in native code at a stream's end, and one dump cannot tell that from a wait")
    compile_incidents()
    (incident,) = [each for each in all_incidents() if each.name == "EndOfStreamSpin"]
    with running(incident, any_jdk, "broken") as program:
        for name in "abc":
            jstk("dump", program.pid, "-o", f"{name}.json")
    for name in "abc":
        screen = jstk("why", f"{name}.json").stdout
        assert re.search(r"pump-0.* runs in EndOfStreamSpin\.pump", screen), screen
