"""Runs a command in a virtual machine that has /dev/uinput and no network, and sees this machine's files read-only."""

import gzip
import lzma
import shlex
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[3]
KERNEL = ROOT / ".tools" / "vm"
# In the order of their dependencies. Which of them are built in depends on the kernel's release.
MODULES = (
    "virtio_ring virtio virtio_pci_modern_dev virtio_pci_legacy_dev virtio_pci "
    "netfs fscache 9pnet 9pnet_virtio 9p evdev uinput"
)
INIT = """#!/busybox sh
for round in 1 2; do for module in {modules}; do /busybox insmod /$module.ko 2>/dev/null; done; done
/busybox mount -t 9p -o ro,trans=virtio,version=9p2000.L,msize=512000,cache=loose host /host
/busybox mount -t devtmpfs dev /host/dev
/busybox mount -t proc proc /host/proc
/busybox mount -t sysfs sys /host/sys
/busybox mount -t tmpfs tmp /host/run
/busybox ip link set lo up
TMPDIR=/run /busybox chroot /host /bin/sh -c {command}
echo "VM_EXIT=$?"
/busybox poweroff -f
"""


def available():
    return KERNEL.is_dir() and shutil.which("qemu-system-x86_64") and shutil.which("cpio")


def run(command, folder, timeout):
    """What the command printed, from the project's root. Its last line but the kernel's is VM_EXIT=STATUS."""
    initial = folder / "initramfs"
    (initial / "host").mkdir(parents=True)
    shutil.copy(next(KERNEL.glob("**/bin/busybox")), initial)
    for name in MODULES.split():
        for module in KERNEL.glob(f"**/{name}.ko*"):
            unpack = {".xz": lzma.decompress, ".gz": gzip.decompress}.get(module.suffix, bytes)
            (initial / f"{name}.ko").write_bytes(unpack(module.read_bytes()))
    script = shlex.quote(f"cd {shlex.quote(str(ROOT))} && {shlex.join(command)}")
    (initial / "init").write_text(INIT.format(modules=MODULES, command=script))
    (initial / "init").chmod(0o755)
    subprocess.run("find . | cpio --quiet -oH newc > ../initramfs.cpio", shell=True, cwd=initial, check=True)
    machine = [
        *("qemu-system-x86_64", "-accel", "tcg", "-cpu", "Nehalem", "-m", "1G"),
        *("-nodefaults", "-nic", "none", "-display", "none", "-serial", "stdio", "-no-reboot"),
        *("-kernel", next(KERNEL.glob("**/vmlinuz-*")), "-initrd", folder / "initramfs.cpio"),
        *("-append", "console=ttyS0 quiet panic=-1 mitigations=off"),
        *("-virtfs", "local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap"),
    ]
    done = subprocess.run(machine, stdin=subprocess.DEVNULL, capture_output=True, timeout=timeout, check=False)
    return (done.stdout + done.stderr).decode(errors="replace")
