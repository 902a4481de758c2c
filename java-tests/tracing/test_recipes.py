"""The commands of docs/guides/slow-request.md, on Tomcat and SQLite."""
import re
import time
from collections import Counter

import pytest

from guides import await_guide_output, run_guide_command, running_guide_command
from jvms import agent, counts_in, jstk_dump, wait_for
from profiles import collapsed

GUIDE = "slow-request"


@pytest.mark.usually("jdk25")
def test_urls_statements_and_cpu_by_url(jdk):
    with jdk.start([agent("traceable")], "Bookshop") as shop:
        shop.expect()
        request = r'Valve.invoke.* in .* arg0.coyoteRequest.uriMB="/search"'
        await_guide_output(GUIDE, "--show=arg0.coyoteRequest", shop.pid, request)
        await_guide_output(GUIDE, "--show=this.sql", shop.pid, r'executeQuery\(\).* this.sql="with recursive .* 400000\)')
        await_guide_output(GUIDE, "--calltree", shop.pid, r"\d\d.\d% .* java.sql.PreparedStatement.executeQuery, at line")
        truth = Counter()

        def has_worked_enough():
            truth.update(counts_in("\n".join(shop.ask("tell"))))
            # The kernel's timers fire every 4 ms, and with 2,000 samples five points are over four standard deviations.
            return truth.total() > 8e9

        with running_guide_command(GUIDE, "--label", shop.pid, replacing={"--cpu": "--cpu=1ms"}):
            wait_for(lambda: any(thread.get("labels") for thread in jstk_dump(shop.pid)["threads"]))
            shop.ask("reset")
            wait_for(lambda: time.sleep(0.2) or has_worked_enough(), 120)
    assert re.search(r"Label url.*\n.* /search", run_guide_command(GUIDE, "report by-url.json").stdout)
    split = Counter()
    for stack, count in collapsed("by-url.json", "--by-label=url").items():
        split[stack[0][5:-1]] += count * stack[0].startswith("[url=")
    shares = {url: 100 * split[url] / split.total() for url in truth}
    print(shares, {url: 100 * truth[url] / truth.total() for url in truth})
    assert shares == pytest.approx({url: 100 * truth[url] / truth.total() for url in truth}, abs=5)
