{{/* What every object's name starts with. It leaves room for a suffix within 63 characters. */}}
{{- define "ownhand.name" -}}
{{- $name := contains "ownhand" .Release.Name | ternary .Release.Name (printf "%s-ownhand" .Release.Name) | replace "." "-" -}}
{{- if not (regexMatch "^[a-z]" $name) }}{{ $name = printf "ownhand-%s" $name }}{{ end -}}
{{- if gt (len $name) 44 }}{{ $name = printf "%s-%s" (trunc 37 $name) (sha256sum $name | trunc 6) }}{{ end -}}
{{- $name -}}
{{- end }}

{{/*
The processes. `callers` gives the network policies, and `store` says who uses the store and Redis.
*/}}
{{- define "ownhand.processes" -}}
gateway: {port: 50051, store: true}
segmentation: {port: 50052, store: false, callers: [gateway, training, worker]}
training: {port: 50053, store: true, callers: [gateway]}
synthesis: {port: 50054, store: true, callers: [gateway]}
worker: {port: 50055, store: true}
{{- end }}

{{- define "ownhand.releaseSelector" -}}
app.kubernetes.io/name: ownhand
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* These three take (list $ COMPONENT). */}}
{{- define "ownhand.selector" -}}
{{ include "ownhand.releaseSelector" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "ownhand.labels" -}}
{{- $ := first . -}}
{{ include "ownhand.selector" . }}
app.kubernetes.io/version: {{ $.Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ $.Release.Service }}
{{- end }}

{{- define "ownhand.metadata" -}}
{{- $ := first . -}}
name: {{ include "ownhand.name" $ }}-{{ last . }}
namespace: {{ eq (last .) "capture" | ternary (include "ownhand.captureNamespace" $) $.Release.Namespace | quote }}
labels:
  {{- include "ownhand.labels" . | nindent 2 }}
{{- end }}

{{/* A Service's name in DNS. Takes (list $ COMPONENT). */}}
{{- define "ownhand.host" -}}
{{- $ := first . -}}
{{ include "ownhand.name" $ }}-{{ last . }}.{{ $.Release.Namespace }}.svc.{{ $.Values.clusterDomain }}
{{- end }}

{{- define "ownhand.secret" -}}
{{ .Values.existingSecret | default (printf "%s-keys" (include "ownhand.name" .)) }}
{{- end }}

{{- define "ownhand.captureNamespace" -}}
{{ .Values.capture.namespace | default (printf "%s-kiosks" (include "ownhand.name" .)) }}
{{- end }}

{{- define "ownhand.redisAddress" -}}
{{- with .Values.redis.external -}}
{{- if .host }}{{ .host }}:{{ .port }}{{ else }}{{ include "ownhand.host" (list $ "redis") }}:6379{{ end -}}
{{- end -}}
{{- end }}

{{/* Not empty if the store is a volume that only one node can mount. */}}
{{- define "ownhand.oneNode" -}}
{{- if and (not .Values.store.url) (eq .Values.store.volume.accessMode "ReadWriteOnce") }}true{{ end -}}
{{- end }}
