# These defaults are a trial on one node. ../production.yaml shows what to change for production.

image:
  repository: ownhand
  # The chart's appVersion, if empty.
  tag: ""
  pullPolicy: IfNotPresent
  # Names of Secrets.
  pullSecrets: []

# A Secret with `api-key`, `internal-key` and `redis-password`. If empty, the first install makes one
# with random values, which no upgrade, rollback or uninstall touches. Set it wherever the chart is
# rendered away from the cluster, as by `helm template` or Argo CD: there each render is a first install.
existingSecret: ""

store:
  # s3://bucket/prefix. If empty, the store is the volume below.
  url: ""
  # For an S3 server other than Amazon's. It must support conditional writes.
  endpoint: ""
  region: ""
  # A Secret with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. For workload identity, leave this
  # empty and annotate the service accounts of the pods that use the store.
  existingSecret: ""
  serviceAccountAnnotations: {}
  volume:
    # With ReadWriteOnce, every pod that uses the store is kept on one node.
    accessMode: ReadWriteOnce
    size: 5Gi
    storageClass: ""
    # A claim of your own, whose access mode is the one above.
    existingClaim: ""

redis:
  # An external Redis is used if `host` is set, with the `redis-password` of `existingSecret`.
  external:
    host: ""
    port: 6379
    database: 0
    username: ""
    tls: false
  # The rest is for the bundled one, which keeps nothing on disk.
  image: redis:8-alpine
  maxMemory: 256mb
  resources:
    requests: {cpu: 50m, memory: 64Mi}
    limits: {memory: 384Mi}

# Each of the next five takes:
#   replicas      If max is above min, an autoscaler keeps each pod near autoscaling.cpu.
#   resources     A process uses about one core at most, so there is no CPU limit.
#   drainSeconds  The time to finish calls or a job after SIGTERM.
#   env           As the `env` below, for this one alone.
gateway:
  replicas: {min: 1, max: 3}
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 1Gi}
  drainSeconds: 30
  env: {}

segmentation:
  replicas: {min: 1, max: 3}
  resources:
    requests: {cpu: 100m, memory: 320Mi}
    limits: {memory: 1Gi}
  drainSeconds: 30
  env: {}

training:
  replicas: {min: 1, max: 3}
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 1Gi}
  drainSeconds: 30
  env: {}

worker:
  replicas: {min: 1, max: 3}
  resources:
    requests: {cpu: 100m, memory: 320Mi}
    limits: {memory: 2Gi}
  # A job that outlasts this is begun again by another worker.
  drainSeconds: 120
  env: {}

synthesis:
  replicas: {min: 1, max: 3}
  resources:
    requests: {cpu: 100m, memory: 448Mi}
    limits: {memory: 1Gi}
  drainSeconds: 30
  env: {}

autoscaling:
  # What each pod should use on average. Needs the cluster's metrics server.
  cpu: 600m
  # Scale the workers on the length of the queue instead. Needs KEDA.
  keda:
    enabled: false
    namespace: keda
    jobsPerWorker: 5

# How long a pod that is being replaced goes on serving before SIGTERM. It must cover the time for
# which the cluster's DNS caches an answer, so that callers can find the new pod.
handoverSeconds: 30

# Variables for all five, such as OWNHAND_RATE_LIMIT; docs/api.md lists them.
env: {}

# "::" in a cluster whose pods have only IPv6.
listenAddress: 0.0.0.0
clusterDomain: cluster.local
nodeSelector: {}
tolerations: []
podAnnotations: {}

ingress:
  enabled: false
  className: ""
  # For HTTP and the studio.
  host: ""
  grpcHost: ""
  # A TLS Secret whose certificate names both hosts.
  tlsSecret: ""
  annotations: {}
  grpcAnnotations: {}

networkPolicy:
  enabled: true
  # NetworkPolicy peers that may call the gateway. If empty, anyone may.
  gatewayFrom: []

monitoring:
  # Where Prometheus runs. Only pods there may read the metrics, on port 9464; if empty, none may.
  namespace: ""
  # A PodMonitor and the alerts. Needs the Prometheus Operator.
  prometheusOperator: false
  # For those two objects, if your Prometheus selects by label.
  labels: {}
  # A ConfigMap for Grafana's dashboard sidecar.
  dashboard: false
  # An OpenTelemetry collector's gRPC address, such as http://collector.monitoring:4317.
  otlpEndpoint: ""
  traceShare: 0.01

# The tablet service, on kiosk nodes. docs/deployment.md says how to prepare one.
capture:
  enabled: false
  # The chart makes this namespace, at the privileged Pod Security level. RELEASE-kiosks, if empty.
  namespace: ""
  nodeSelector: {ownhand/kiosk: "true"}
  tolerations: [{key: ownhand/kiosk, operator: Exists}]
  # The gateway's gRPC address. ingress.grpcHost, if empty.
  server: ""
  # The id of the group ownhand-pen on the nodes.
  penGroup: 10002
  # A container may open a device only if a device plugin gives it one, or if it is privileged. Set
  # one of these: the plugin's resource for the tablet, or `privileged`.
  deviceResource: ""
  privileged: false
  resources:
    requests: {cpu: 50m, memory: 96Mi}
    limits: {memory: 256Mi}
