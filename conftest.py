"""With several workers and no path, the process that prints loads only the conftest.py of this folder."""
import re
from collections import Counter


def pytest_terminal_summary(terminalreporter):
    """One line for each kind of reason, however many tests and JDKs it holds for. -rs lists them all."""
    reasons = (report.longrepr[2].removeprefix("Skipped: ") for report in terminalreporter.stats.get("skipped", []))
    kinds = (re.sub(r"this JDK \d+ has no .+", "this JDK lacks the collector, flag or command", reason) for reason in reasons)
    counts = Counter(re.sub(r"JDK [\d.]+ is not", "a JDK is not", kind).split("\n")[0] for kind in kinds)
    for reason, count in counts.most_common():
        terminalreporter.write_line(f"{count:4} skipped: {reason}")
