apiVersion: v2
name: ownhand
description: Learn a person's handwriting from a few minutes of pen input, and write any text in it.
type: application
version: 0.1.0
appVersion: 0.1.0
# gRPC probes.
kubeVersion: ">=1.27.0-0"
