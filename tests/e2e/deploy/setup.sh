#!/bin/sh
# Installs the programs that the deployment's tests need. With `image`, those for `make test-image` instead.
set -eu
install=$(dirname "$0")/../../../tools/install-program

if [ "${1-}" = image ]; then
    "$install" buildah apt=buildah
    "$install" debootstrap apt=debootstrap
    "$install" qemu-x86_64-static apt=qemu-user-static
else
    "$install" helm conda=kubernetes-helm brew=helm
    "$install" kubectl conda=kubernetes-client brew=kubernetes-cli
    "$install" docker-compose conda=docker-compose brew=docker-compose
    "$install" rclone conda=rclone brew=rclone
    "$install" prometheus conda=prometheus brew=prometheus
    "$install" etcd conda=etcd
    "$install" kube-apiserver conda=kubernetes-server
fi
