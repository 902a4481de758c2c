"""Finds the JDKs, compiles the test programs and runs them. Shared by the tests and the benchmarks."""
import contextlib
import fcntl
import functools
import json
import os
import re
import select
import shutil
import subprocess
import time
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
PROJECT = TESTS.parent
BUILD = Path(os.environ.get("JSTK_BUILD", PROJECT / "build")).resolve()
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "jstk"
AGENT = BUILD / "libjstk.so"
COMMAND = BUILD / "jstk"
CLASSES = BUILD / "test-classes"
VERSIONS = (8, 11, 17, 21, 25)
# These run only the tests that are marked every_build: the first two with --all-jdks, and the rest with --thorough too.
OTHER_BUILDS = "21.0.0 27 8.0.112 9.0.7 10.0.2 11.0.1 17.0.3 20.0.2 22.0.1 23.0.2 24.0.2 25.0.1  26".split()
# An early build of a release that jstk does not know.
NEXT_BUILD = "28"
ROOTS = (Path("/"), CACHE / "root")
MULTIARCH = f"{os.uname().machine}-linux-gnu"
TOMCAT_PARTS = "catalina coyote util util-scan juli servlet-api annotations-api api jaspic-api jni dbcp".split()
JARS = [
    root / "usr/share/java" / f"{name}.jar"
    for root in ROOTS
    for name in ["sqlite-jdbc"] + [f"tomcat9-{part}" for part in TOMCAT_PARTS]
]
CLASS_PATH = os.pathsep.join(str(path) for path in [CLASSES, BUILD / "jstk.jar", *JARS] if path == CLASSES or path.exists())
LIBRARY_PATH = os.pathsep.join([str(BUILD)] + [str(root / f"usr/lib/{MULTIARCH}/jni") for root in ROOTS])
POLLLESS = ["-XX:-UseCountedLoopSafepoints", "-XX:-TieredCompilation", "-Xbatch", "-XX:InlineSmallCode=20000"]
# Before JDK 23, a periodic safepoint could stop the program before it has said that the loop runs.
POLLLESS += ["-XX:+UnlockDiagnosticVMOptions", "-XX:GuaranteedSafepointInterval=0"]
# An emulated machine is far slower.
PATIENCE = int(os.environ.get("JSTK_PATIENCE", 1))
TIMEOUT = 200 * PATIENCE


def agent(options=""):
    return f"-agentpath:{AGENT}={options}"


def jar(name):
    """A package that is only unpacked may lack the name without a version."""
    patterns = (f"usr/share/java/{name}.jar", f"usr/share/java/{name}-[0-9]*.jar")
    return next(path for pattern in patterns for root in ROOTS for path in root.glob(pattern))


def class_path_with(name):
    """Flags for a library that not every JDK can load, or that takes long to search."""
    parts = [name, "spec.alpha", "core.specs.alpha"] if name == "clojure" else [name]
    return ["-cp", os.pathsep.join([CLASS_PATH, *(str(jar(part)) for part in parts)])]


def environment():
    variables = dict(os.environ, JSTK_LIBRARY=str(AGENT), JSTK_JAVA_SOURCES=str(TESTS / "src/jstk/test"))
    # No test may reach a server that the machine's settings name.
    return {name: value for name, value in variables.items() if not re.fullmatch("JAVA_TOOL_OPTIONS|OTEL_.*|(?i:.*_proxy)", name)}


def jstk(*arguments, status=0, command=COMMAND, variables=(), **options):
    words = [command, *map(str, arguments)]
    result = subprocess.run(
        words, input="", capture_output=True, text=True, env=environment() | dict(variables), timeout=TIMEOUT, **options
    )
    assert result.returncode in ((0, 1) if status is None else (status,)), result.stdout[-2000:] + result.stderr
    return result


def jstk_dump(*arguments, **options):
    return json.loads(jstk("dump", *arguments, "--format=json", **options).stdout)


def run_sanitized(*command):
    """The sanitizers of some compilers cannot cope with all of a new kernel's address randomisation."""
    may_turn_it_off = subprocess.run(["setarch", "-R", "true"], capture_output=True).returncode == 0
    return subprocess.run(
        ["setarch", "-R"] * may_turn_it_off + list(command), capture_output=True, text=True, errors="replace"
    )


def bpftrace(*arguments):
    """The command line. It gets a mount namespace of its own, so that the machine stays as it is."""
    mounts = "mount -t tracefs none /sys/kernel/tracing; mount -t debugfs none /sys/kernel/debug"
    return ["unshare", "-m", "sh", "-c", f'{mounts}; exec bpftrace -B line "$@"', "sh", *arguments]


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds * PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "the awaited condition never came"
        time.sleep(0.01)
    return result


def read_records(path, kind=None):
    text = Path(path).read_text(encoding="utf-8")
    records = json.loads(text) if text.startswith("[") else [json.loads(line) for line in text.split("\n")[:-1]]
    return [record for record in records if kind in (None, record["type"])]


def await_records(path, kind, count=1, **fields):
    """Reads a file that is being written; a read that overlaps a write may see half of it."""

    def matching():
        try:
            found = [record for record in read_records(path, kind) if fields.items() <= record.items()]
        except (FileNotFoundError, ValueError):
            return None
        return found if len(found) >= count else None

    return wait_for(matching)


def agent_threads(pid):
    names = []
    for path in Path(f"/proc/{pid}/task").glob("*/comm"):
        try:
            names.append(path.read_bytes())
        except OSError:  # The thread has ended.
            pass
    return sorted(name.decode().strip() for name in names if name.startswith(b"jstk-"))


def counts_in(report):
    return {name: int(count) for name, count in re.findall(r"^(.+)\t(\d+)$", report, re.MULTILINE)}


class Program:
    """A running test program. It prints "ready" whenever it waits for a line of input."""

    def __init__(self, command, **options):
        self.errors = Path(options.get("cwd", ".")) / f"stderr-{time.monotonic_ns()}.txt"
        with self.errors.open("wb") as errors:
            self.process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                bufsize=0,
                env=environment(),
                **options,
            )
        self.pid = self.process.pid
        # A killed JVM of the same number may have left it, and another user's JVM could not replace it.
        with contextlib.suppress(OSError):
            os.remove(f"/tmp/.java_pid{self.pid}")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def has_output(self, seconds):
        return bool(select.select([self.process.stdout], [], [], seconds)[0])

    def expect(self, wanted="ready"):
        """Returns the lines before the one that matches `wanted`."""
        lines = []
        deadline = time.monotonic() + TIMEOUT
        while self.has_output(max(deadline - time.monotonic(), 0)) and (raw := self.process.stdout.readline()):
            line = raw.decode(errors="replace")
            if re.fullmatch(wanted, line.rstrip("\n")):
                return lines
            lines.append(line.rstrip("\n"))
        raise AssertionError(f"no line {wanted!r} in {lines}; the exit status is {self.process.poll()}\n{self.stderr()}")

    def send(self, line):
        self.process.stdin.write(line.encode() + b"\n")

    def ask(self, line):
        self.send(line)
        return self.expect()

    def stall(self):
        """Has a Scene that runs with POLLLESS ask for a safepoint that never comes."""
        self.expect()
        self.send("stall")
        self.expect("stalling")
        time.sleep(0.1)

    def finish(self, status=0):
        """Ends the program's input, and returns the rest of its output."""
        output = self.process.communicate(timeout=TIMEOUT)[0].decode(errors="replace")
        self.process.stdin = self.process.stdout = None
        assert self.process.returncode == status, output + self.stderr()
        return output

    def stderr(self):
        return self.errors.read_text(errors="replace")


class Jdk:
    def __init__(self, home, version):
        self.home = home
        self.version = version

    def tool(self, name):
        return str(self.home / "bin" / name)

    def command(self, flags, main, *arguments):
        class_path = CLASS_PATH + (f":{self.home}/lib/tools.jar" if self.version == 8 else "")
        quiet = ["--enable-native-access=ALL-UNNAMED", "-XX:+EnableDynamicAgentLoading"] if self.version >= 21 else []
        return [
            self.tool("java"),
            "-Xmx1g",
            "-cp",
            class_path,
            f"-Djava.library.path={LIBRARY_PATH}",
            *quiet,
            *flags,
            main if "." in main else f"jstk.test.{main}",
            *map(str, arguments),
        ]

    def run(self, flags, main, *arguments, status=0, **options):
        result = subprocess.run(
            self.command(flags, main, *arguments),
            input="",
            capture_output=True,
            text=True,
            errors="replace",
            env=environment(),
            timeout=TIMEOUT,
            **options,
        )
        assert result.returncode == status, result.stdout + result.stderr
        return result

    def start(self, flags, main, *arguments, **options):
        return Program(self.command(flags, main, *arguments), **options)

    def jcmd(self, pid, *arguments):
        return subprocess.run(
            [self.tool("jcmd"), str(pid), *map(str, arguments)],
            capture_output=True,
            text=True,
            errors="replace",
            timeout=TIMEOUT,
        ).stdout

    def attach(self, pid, options, library=AGENT):
        """Whether the agent accepted."""
        if self.version < 10:  # Its jcmd cannot load agents, or does not say how that went.
            return (
                subprocess.run(self.command([], "Attach", pid, library, options), capture_output=True).returncode == 0
            )
        return "return code: 0" in self.jcmd(pid, "JVMTI.agent_load", library, f'"{options}"')

    @functools.lru_cache(maxsize=None)
    def accepts(self, *flags):
        return subprocess.run([self.tool("java"), *flags, "-version"], capture_output=True).returncode == 0


@functools.lru_cache(maxsize=None)
def jdks():
    """One JDK of each supported version that is installed, or those whose homes JSTK_JDKS lists."""
    homes = [Path(home) for home in os.environ.get("JSTK_JDKS", "").split(os.pathsep) if home]
    if not homes:
        homes = [
            Path(os.environ.get("JAVA_HOME", "/")),
            Path(shutil.which("javac") or "/bin/javac").resolve().parents[1],
        ]
        homes += [CACHE / f"jdks/{version}" / inside for version in VERSIONS for inside in ("", "lib/jvm")]
        homes += [home for root in ROOTS for home in sorted(root.glob("usr/lib/jvm/*"))]
    found = {}
    for home in homes:
        if (home / "bin/javac").exists() and (home / "include/jvmti.h").exists():
            banner = subprocess.run([home / "bin/java", "-fullversion"], capture_output=True, text=True).stderr
            if version := re.search(r'"(?:1\.)?(\d+)', banner):
                found.setdefault(int(version[1]), home)
    return {version: Jdk(found[version], version) for version in VERSIONS if version in found}


def wanted_builds(with_next=False):
    return OTHER_BUILDS + [NEXT_BUILD] * with_next if os.environ.get("JSTK_THOROUGH") else OTHER_BUILDS[:2]


@functools.lru_cache(maxsize=None)
def find_build(name):
    """One of VERSIONS or of OTHER_BUILDS, or None."""
    if name in VERSIONS:
        return jdks().get(name)
    homes = [CACHE / "jdks" / name / inside for inside in ("home", "lib/jvm", "")]
    return next((Jdk(home.resolve(), int(name.split(".")[0])) for home in homes if (home / "bin/javac").exists()), None)


def compile_programs():
    """Unless they are up to date. Tests run in several processes."""
    CLASSES.mkdir(exist_ok=True)
    sources = [*TESTS.rglob("*.java"), *PROJECT.glob("bench/**/*.java")]
    state = repr([sorted(jdks()), sorted((str(path), path.stat().st_mtime_ns) for path in sources)])
    with (CLASSES / "compiled-from").open("a+") as stamp:
        fcntl.flock(stamp, fcntl.LOCK_EX)
        stamp.seek(0)
        if stamp.read() != state:
            run_javac()
            stamp.truncate(0)
            stamp.write(state)


def run_javac():
    """With the newest compiler, whose lint knows most, for the oldest JVM."""
    assert jdks(), "no JDK 8, 11, 17, 21 or 25 was found; run scripts/setup.sh"
    newest = jdks()[max(jdks())]
    target = ["--release", "8"] if newest.version > 8 else []
    lint = "-Xlint:all,-options,-path" + (",-restricted" if newest.version > 21 else "")
    sources = [*TESTS.glob("src/jstk/test/*.java"), *PROJECT.glob("*/workloads/**/*.java")]
    subprocess.run(
        [newest.tool("javac"), *target, lint, "-Werror", "-g", "-cp", CLASS_PATH, "-d", CLASSES, *sources], check=True
    )
    if newest.version > 21:
        subprocess.run(
            [
                newest.tool("javac"),
                "--release=22",
                lint,
                "-Werror",
                "-cp",
                CLASSES,
                "-d",
                CLASSES,
                *TESTS.glob("src22/jstk/test/*.java"),
            ],
            check=True,
        )
