"""Runs the build for AArch64 under qemu: one program at a time, or on a whole machine without a network."""
import os
import shlex
import subprocess
from pathlib import Path

import pytest

from jvms import BUILD, CACHE, CLASSES, PROJECT, Jdk

ARM_BUILD = BUILD / "aarch64"
ARM_ROOT = CACHE / "arm64/libraries"
# It has the atomics of ARMv8.1. The other also signs return addresses, and has scalable vectors.
PLAIN_CPU = "neoverse-n1"
NEWEST_CPU = "max,pauth-impdef=on"


def require_build(name):
    if not (ARM_BUILD / name).exists():
        pytest.skip("there is no cross build for AArch64; scripts/test.sh --all-jdks makes one on x86-64")


def emulator(cpu=PLAIN_CPU):
    return ["qemu-aarch64", "-cpu", cpu, "-L", str(ARM_ROOT)]


class EmulatedJdk(Jdk):
    def __init__(self, version, cpu=PLAIN_CPU):
        require_build("libjstk_probe.so")
        super().__init__(CACHE / f"jdks/{version}-arm64/home", version)
        if not self.home.exists():
            pytest.skip(f"JDK {version} for AArch64 is not installed; scripts/test.sh --all-jdks --thorough fetches it")
        self.cpu = cpu

    def agent(self, options):
        return f"-agentpath:{ARM_BUILD}/libjstk.so={options}"

    def command(self, flags, main, *arguments):
        # The JDK brings a newer C library, and the agent's libunwind lies beside an older one.
        path = f"LD_LIBRARY_PATH={self.home.parent}/usr/lib/aarch64-linux-gnu:{ARM_ROOT}/usr/lib/aarch64-linux-gnu"
        own = [f"-Djava.library.path={ARM_BUILD}", *flags]
        return [
            *emulator(self.cpu),
            "-E",
            path,
            "-E",
            f"JSTK_LIBRARY={ARM_BUILD}/libjstk.so",
            *super().command(own, main, *arguments),
        ]


INIT = """#!/bin/busybox sh
/bin/busybox --install -s /usr/local/bin
export PATH=/usr/bin:/usr/local/bin HOME=/root LANG=C.UTF-8 JSTK_BUILD=/project/build JSTK_PATIENCE=10 JSTK_THOROUGH=1
mount -t devtmpfs none /dev; mount -t proc none /proc; mount -t sysfs none /sys; mount -t tmpfs none /tmp
mkdir -p /dev/shm /dev/pts; mount -t tmpfs none /dev/shm; mount -t devpts none /dev/pts; ln -s /proc/self/fd /dev/fd
ip link set lo up; hostname localhost; echo 127.0.0.1 localhost > /etc/hosts; echo root:x:0:0::/root:/bin/sh > /etc/passwd
export JSTK_JDKS=$(echo /usr/lib/jvm/java-17-*) JSTK_CLASSES_ARE_BUILT=1
echo 1 > /proc/sys/debug/exception-trace; dmesg -c > /dev/null
cd /project && python3 -m pytest -v -rfs --tb=short --color=no --durations=5 {arguments}
echo "pytest ended with $?"; dmesg
poweroff -f
"""


def machine_root():
    """Debian 12 with JDK 17, a kernel, and what the tests need."""
    root = CACHE / "arm64/machine"
    packages = """openjdk-17-jdk-headless python3-pytest python3-jsonschema busybox-static dash coreutils util-linux
        libunwind8 libdw1 libsimdjson14 libzstd1 liblzma5 libxerial-sqlite-jdbc-java libtomcat9-java"""
    script = f"""source scripts/common.sh; source scripts/private_apt.sh
        rm -rf "$1"; unpack_debian "$1" bookworm/arm64 install {" ".join(packages.split())}
        kernel=$(private_apt deb bookworm/arm64 -s install linux-image-cloud-arm64 | grep -om1 'linux-image-[0-9][^ ]*')
        unpack_debian "$1" bookworm/arm64 download "$kernel"; rm -r "$1/usr/lib/modules"; touch "$1/complete" """
    if not (root / "complete").exists():
        subprocess.run(["bash", "-c", script, "bash", root], cwd=PROJECT, check=True)
    return root


def run_on_machine(*pytest_arguments):
    """Boots a machine, runs some of these tests in it, and returns its console."""
    require_build("jstk")
    subprocess.run(["cp", "-a", "--reflink=auto", machine_root(), "root"], check=True)
    for folder in ("proc", "sys", "dev", "tmp", "root", "usr/local/bin", "project/build"):
        os.makedirs(f"root/{folder}", exist_ok=True)
    sources = [PROJECT / name for name in ("java-tests", "bench", "docs", "scripts", "setup.cfg")]
    subprocess.run(["cp", "-r", *sources, "root/project"], check=True)
    subprocess.run(
        ["cp", "-r", CLASSES, BUILD / "jstk.jar", ARM_BUILD / "jstk", *ARM_BUILD.glob("*.so"), "root/project/build"], check=True
    )
    Path("root/init").write_text(INIT.format(arguments=shlex.join(pytest_arguments)))
    os.chmod("root/init", 0o755)
    subprocess.run(["/sbin/mke2fs", "-q", "-t", "ext4", "-d", "root", "root.img", "3G"], check=True)
    (kernel,) = Path("root/boot").glob("vmlinuz-*")
    machine = f"""qemu-system-aarch64 -M virt -cpu {PLAIN_CPU} -smp 2 -m 4096 -nodefaults -nic none -display none -no-reboot
        -serial file:console.txt -drive file=root.img,format=raw,if=none,id=d -device nvme,drive=d,serial=1 -kernel {kernel}"""
    subprocess.run(
        [*machine.split(), "-append", "root=/dev/nvme0n1 rw rootwait init=/init quiet panic=-1"], check=True, timeout=7200
    )
    return Path("console.txt").read_text(errors="replace")
