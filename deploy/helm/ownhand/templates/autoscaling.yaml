{{- range $name, $_ := include "ownhand.processes" . | fromYaml }}
{{- $replicas := (get $.Values $name).replicas }}
{{- $it := list $ $name }}
{{- $deployment := printf "%s-%s" (include "ownhand.name" $) $name }}
{{- if eq (int $replicas.min) (int $replicas.max) }}
{{- else if and (eq $name "worker") $.Values.autoscaling.keda.enabled }}
---
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  {{- include "ownhand.metadata" $it | nindent 2 }}
spec:
  secretTargetRef:
    - {parameter: password, name: {{ include "ownhand.secret" $ | quote }}, key: redis-password}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  {{- include "ownhand.metadata" $it | nindent 2 }}
  annotations:
    # Takes over the autoscaler of a release that had no KEDA.
    scaledobject.keda.sh/transfer-hpa-ownership: "true"
spec:
  scaleTargetRef: {name: {{ $deployment }}}
  minReplicaCount: {{ int $replicas.min }}
  maxReplicaCount: {{ int $replicas.max }}
  advanced:
    horizontalPodAutoscalerConfig: {name: {{ $deployment }}}
  triggers:
    - type: redis
      authenticationRef: {name: {{ $deployment }}}
      metadata:
        address: {{ include "ownhand.redisAddress" $ | quote }}
        listName: rq:queue:training
        listLength: {{ quote $.Values.autoscaling.keda.jobsPerWorker }}
        databaseIndex: {{ quote $.Values.redis.external.database }}
        enableTLS: {{ quote $.Values.redis.external.tls }}
        {{- with $.Values.redis.external.username }}
        username: {{ quote . }}
        {{- end }}
    # Busy workers keep the queue short, which alone would scale them down.
    - type: cpu
      metricType: AverageValue
      metadata: {value: {{ quote $.Values.autoscaling.cpu }}}
{{- else }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "ownhand.metadata" $it | nindent 2 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ $deployment }}}
  minReplicas: {{ int $replicas.min }}
  maxReplicas: {{ int $replicas.max }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: AverageValue, averageValue: {{ quote $.Values.autoscaling.cpu }}}
{{- end }}
{{- end }}
