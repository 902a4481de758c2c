"""Running JVMs and jstk as users other than root, and in namespaces of their own."""
import contextlib
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

import jvms

OWNER = {"user": 61001, "group": 61001, "extra_groups": []}
STRANGER = {"user": 61002, "group": 61002, "extra_groups": []}

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can run processes as other users")


def require_namespaces(unshare, **user):
    if subprocess.run([*unshare, "true"], **user).returncode != 0:
        pytest.skip("this machine allows no new namespaces")


def refusing_call(number):
    """What goes before a command, for a seccomp filter that answers this system call with EPERM, as a container's may."""
    script = (
        "import ctypes,os,struct,sys; libc = ctypes.CDLL(None);"
        f"rules = 32,0,0,0, 21,0,1,{number}, 6,0,0,0x50001, 6,0,0,0x7fff0000;"
        "code = ctypes.create_string_buffer(struct.pack('HBBI' * 4, *rules));"
        # Without root, a filter needs PR_SET_NO_NEW_PRIVS.
        "assert os.geteuid() == 0 or libc.prctl(38, 1, 0, 0, 0) == 0;"
        "assert libc.prctl(22, 2, struct.pack('HP', 4, ctypes.addressof(code))) == 0; os.execv(sys.argv[1], sys.argv[1:])"
    )
    return ["/usr/bin/python3", "-c", script]


def link_or_copy(source, target):
    try:
        os.link(os.path.realpath(source), target)
    except OSError:
        shutil.copy2(source, target)


@contextlib.contextmanager
def public_folder(jdk):
    """A JDK, the programs and jstk in a folder that every user may read. The tests' own may be private."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        shutil.copytree(
            jdk.home,
            folder / "jdk",
            copy_function=link_or_copy,
            ignore_dangling_symlinks=True,
            ignore=shutil.ignore_patterns("jmods", "src.zip", "share", "include"),
        )
        shutil.copytree(jvms.CLASSES, folder / "classes")
        for file in ("jstk", "libjstk.so", "libjstk_harness.so"):
            shutil.copy(jvms.BUILD / file, folder)
        yield folder


def public_command(folder, flags, main, *arguments):
    java = [folder / "jdk/bin/java", "-cp", folder / "classes", f"-Djava.library.path={folder}"]
    return [*java, *flags, f"jstk.test.{main}", *arguments]
