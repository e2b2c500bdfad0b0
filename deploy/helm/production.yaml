# A start for production. Replace every name under example.org, and the bucket.
# The replicas cover the worked sizing in docs/deployment.md.

image:
  repository: registry.example.org/ownhand

store:
  url: s3://ownhand/production
  region: eu-west-1
  existingSecret: ownhand-store

redis:
  maxMemory: 1gb
  resources:
    requests: {cpu: 250m, memory: 1280Mi}
    limits: {memory: 1536Mi}

gateway:
  replicas: {min: 5, max: 12}
  resources: {requests: {cpu: 750m}}
segmentation:
  replicas: {min: 2, max: 8}
  resources: {requests: {cpu: 750m}}
training:
  replicas: {min: 5, max: 16}
  resources: {requests: {cpu: 750m}}
worker:
  replicas: {min: 2, max: 8}
  resources: {requests: {cpu: 750m}}
synthesis:
  replicas: {min: 3, max: 12}
  resources: {requests: {cpu: 750m}}

autoscaling:
  keda: {enabled: true}

ingress:
  enabled: true
  host: ownhand.example.org
  grpcHost: grpc.ownhand.example.org
  tlsSecret: ownhand-tls

monitoring:
  namespace: monitoring
  prometheusOperator: true
  dashboard: true
