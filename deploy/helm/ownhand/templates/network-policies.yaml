{{- if .Values.networkPolicy.enabled }}
{{- $redisCallers := list }}
# Selects every pod of the release, and so refuses whatever no other policy allows.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "ownhand.metadata" (list . "all") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "ownhand.releaseSelector" . | nindent 6 }}
  policyTypes: [Ingress]
  {{- with .Values.monitoring.namespace }}
  ingress:
    - ports: [{port: 9464}]
      from:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: {{ quote . }}}}
  {{- end }}
---
{{- include "ownhand.policy" (list . "gateway") }}
    - ports: [{port: 8080}, {port: 50051}]
      {{- with .Values.networkPolicy.gatewayFrom }}
      from: {{ toJson . }}
      {{- end }}
{{- range $name, $process := include "ownhand.processes" . | fromYaml }}
{{- if $process.store }}{{ $redisCallers = append $redisCallers $name }}{{ end }}
{{- with $process.callers }}
---
{{- include "ownhand.policy" (list $ $name) }}
    - ports: [{port: {{ $process.port }}}]
      from:
        {{- include "ownhand.peers" (list $ .) | nindent 8 }}
{{- end }}
{{- end }}
{{- if not .Values.redis.external.host }}
---
{{- include "ownhand.policy" (list . "redis") }}
    - ports: [{port: 6379}]
      from:
        {{- include "ownhand.peers" (list . $redisCallers) | nindent 8 }}
        {{- if .Values.autoscaling.keda.enabled }}
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: {{ quote .Values.autoscaling.keda.namespace }}}}
        {{- end }}
{{- end }}
{{- end }}

{{- /* A policy up to its rules. Takes (list $ COMPONENT). */}}
{{- define "ownhand.policy" }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "ownhand.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "ownhand.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
{{- end }}

{{- /* Takes (list $ COMPONENTS). */}}
{{- define "ownhand.peers" -}}
- podSelector:
    matchLabels:
      {{- include "ownhand.releaseSelector" (first .) | nindent 6 }}
    matchExpressions:
      - {key: app.kubernetes.io/component, operator: In, values: {{ toJson (last .) }}}
{{- end }}
