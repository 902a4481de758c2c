import os
import re
import signal

import pytest

import jvms
from usual_cases import usual_cases


# What no script of the project can provide. A missing JDK, tool or privilege is not among these.
SKIPS_IN_CI = [
    # Not every release or build has every collector, flag and diagnostic command.
    r"this JDK \d+ has no .+",
    # These depend on how the machine's kernel was built and set up.
    r"this kernel runs no 32-bit programs",
    r"this kernel writes core files elsewhere",
    r"this kernel does not run bpftrace: (?s:.*)",
    r"this user cannot make a cgroup with a limit on threads",
    r"this user cannot make a version 1 cgroup with a (CPU quota|limit on memory)",
]


def pytest_configure():
    """A shell has its background jobs ignore these, and -Xcheck:jni warns a JVM that inherits that."""
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


def pytest_collection_modifyitems(config, items):
    if not os.environ.get("JSTK_THOROUGH"):
        usual = usual_cases(items)
        config.hook.pytest_deselected(items=[item for item in items if item not in usual])
        items[:] = [item for item in items if item in usual]


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    """In CI, a test that is skipped for a reason that is not listed has failed."""
    report = (yield).get_result()
    if report.skipped and os.environ.get("CI"):
        reason = report.longrepr[2].removeprefix("Skipped: ")
        if not any(re.fullmatch(allowed, reason) for allowed in SKIPS_IN_CI):
            report.outcome = "failed"
            report.longrepr = f"CI may not skip this: {reason}"


@pytest.fixture(scope="session", autouse=True)
def compiled_programs():
    if not os.environ.get("JSTK_CLASSES_ARE_BUILT"):
        jvms.compile_programs()


def jdk_or_skip(name):
    if not jvms.find_build(name):
        pytest.skip(f"JDK {name} is not installed; scripts/test.sh --all-jdks fetches it")
    return jvms.find_build(name)


# So that the JDK comes first in a case's name, also when pytest is given a path.
@pytest.hookimpl(tryfirst=True)
def pytest_generate_tests(metafunc):
    others = jvms.wanted_builds() if metafunc.definition.get_closest_marker("every_build") else []
    for fixture, oldest in (("jdk", 8), ("loom_jdk", 21)):
        if fixture in metafunc.fixturenames:
            names = [name for name in [*jvms.VERSIONS, *others] if int(str(name).split(".")[0]) >= oldest]
            metafunc.parametrize(fixture, names, ids="jdk{}".format, indirect=True)


@pytest.fixture
def jdk(request):
    return jdk_or_skip(request.param)


@pytest.fixture
def loom_jdk(request):
    return jdk_or_skip(request.param)


@pytest.fixture
def any_jdk():
    """For what does not depend on the JDK's version."""
    return jvms.jdks()[max(jvms.jdks())]


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
