"""`jstk top`, in a pipe and in a real terminal."""
import re
import subprocess

import pytest

from jvms import COMMAND, jstk, wait_for
from tools import require_tool


def test_plain_tables_in_a_pipe(jdk):
    with jdk.start([], "Hangs", "spinning") as jvm:
        jvm.expect()
        text = jstk("top", jvm.pid, "-n", "2", "-d", "400ms").stdout
    first_rows = re.findall(r"CPU%.*THREAD.*\n +([\d.]+) +\S+ +RUNNABLE +spinner +jstk.test.Hangs.spin\n", text)
    assert len(first_rows) == 2 and all(5 < float(share) < 110 for share in first_rows), text
    assert "\x1b" not in text and re.search(r"heap \d+ of \d+ MB", text)
    assert "Spinning" not in text, "three readings are too few to accuse a thread"


def test_keys_in_a_terminal(any_jdk, monkeypatch):
    require_tool("tmux")
    # A service's user has none.
    monkeypatch.setenv("SHELL", "/bin/sh")

    def tmux(*words, check=True):
        return subprocess.run(["tmux", "-f", "/dev/null", "-S", "socket", *words], capture_output=True, text=True, check=check)

    def after(keys, pattern):
        tmux("send-keys", *keys)
        return wait_for(lambda: re.search(rf"(?s).*{pattern}.*", tmux("capture-pane", "-p").stdout), 20)[0]

    with any_jdk.start([], "Hangs", "pool") as jvm:
        jvm.expect()
        tmux("new-session", "-d", "-x", "140", "-y", "40", f"{COMMAND} top {jvm.pid} -d 200ms; echo status $?; cat")
        try:
            assert "Reference Handler" in after([], "Starved pool")
            assert after(["n"], r"Common-Cleaner.*customer.*Finalizer.*main.*orders-0")
            assert "Finalizer" not in after(["/", "ORDERS-1", "Enter"], r"Filter: ORDERS-1 ")
            assert "reads from 127.0.0.1:" in after(["Enter"], r"at jstk.test.Hangs.askSilentServer")
            after(["Escape"], "Filter: ORDERS-1")
            after(["Escape"], "q quit  Enter")
            after(["p"], r"2 of 2 +orders\S* +3")
            after(["q"], "status 0")
        finally:
            tmux("kill-server", check=False)


@pytest.mark.parametrize("collector", ["Serial", "Parallel", "G1"])
@pytest.mark.usually("jdk25")
def test_heap_is_current_between_collections(jdk, collector):
    with jdk.start([f"-XX:+Use{collector}GC", "-Xms1g", "-Xmn600m"], "HeapHabits") as jvm:
        jvm.expect()
        jvm.ask("collect")
        jvm.ask("cache")
        # Of 57 MB, the G1 of JDK 11 does not count the region that it is filling.
        assert 56 <= int(re.search(r"heap (\d+) of", jstk("top", jvm.pid, "-n", "1", "-d", "100ms").stdout)[1]) < 150
