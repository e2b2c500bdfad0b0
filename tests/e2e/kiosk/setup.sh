#!/bin/sh
# Installs what the kiosk's tests need from Debian: Chromium, QEMU, and a kernel for the virtual machine.
# The kernel is unpacked into .tools/vm, not installed.
set -eu
root=$(cd "$(dirname "$0")/../../.." && pwd)
install=$root/tools/install-program

"$install" chromium apt=chromium
[ "$(uname -sm)" = "Linux x86_64" ] || exit 0
"$install" qemu-system-x86_64 apt=qemu-system-x86
"$install" cpio apt=cpio

vm=$root/.tools/vm
[ ! -d "$vm" ] || exit 0
mkdir -p "$root/.tools"
draft=$(mktemp -d "$vm.XXXXXX")
trap 'rm -rf "$draft"' EXIT
cd "$draft"
fetch() {
    kernel=$(apt-cache depends linux-image-amd64 | awk '/Depends: linux-image/ { print $2 }')
    apt-get download -qq busybox-static "$kernel"
}
fetch || { $([ "$(id -u)" = 0 ] || echo sudo) apt-get update -qq && fetch; }
dpkg-deb --fsys-tarfile busybox-static*.deb | tar x --wildcards '*/bin/busybox'
dpkg-deb --fsys-tarfile linux-image*.deb | tar x --wildcards '*/vmlinuz*' \
    '*/kernel/drivers/virtio/*' '*/kernel/drivers/input/*' '*/kernel/fs/*' '*/kernel/net/9p/*'
rm ./*.deb
find . -path '*/kernel/fs/*' -type f ! -path '*/9p/*' ! -path '*/netfs/*' ! -path '*/fscache/*' -delete
mv "$draft" "$vm"
