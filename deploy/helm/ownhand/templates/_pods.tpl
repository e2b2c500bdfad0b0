{{/* What every pod has. Takes (list $ COMPONENT). */}}
{{- define "ownhand.pod" -}}
{{- $ := first . -}}
serviceAccountName: {{ include "ownhand.name" $ }}-{{ last . }}
automountServiceAccountToken: false
{{- /* A Service's variables, such as OWNHAND_GRPC_PORT, could be taken for settings. */}}
enableServiceLinks: false
{{- with $.Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ . | quote }}
  {{- end }}
{{- end }}
{{- $placing := eq (last .) "capture" | ternary $.Values.capture $.Values }}
nodeSelector: {{ toJson $placing.nodeSelector }}
tolerations: {{ toJson $placing.tolerations }}
securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  seccompProfile: {type: RuntimeDefault}
  {{- if eq (last .) "capture" }}
  supplementalGroups: [{{ int $.Values.capture.penGroup }}]
  {{- else }}
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  {{- end }}
{{- end }}

{{- define "ownhand.confined" -}}
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities: {drop: [ALL]}
{{- end }}

{{- define "ownhand.image" -}}
image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
{{- end }}

{{/* Takes (list $ VARIABLE KEY). */}}
{{- define "ownhand.fromSecret" -}}
- name: {{ index . 1 }}
  valueFrom:
    secretKeyRef: {name: {{ include "ownhand.secret" (first .) | quote }}, key: {{ last . }}}
{{- end }}

{{/* A process's variables. Takes (list $ NAME). */}}
{{- define "ownhand.env" -}}
{{- $ := first . }}
{{- $name := last . }}
{{- $processes := include "ownhand.processes" $ | fromYaml }}
{{- $process := get $processes $name }}
{{- $own := get $.Values $name }}
{{- $env := dict "OWNHAND_HOST" $.Values.listenAddress "OWNHAND_GRPC_PORT" $process.port "OWNHAND_METRICS_PORT" 9464 "OWNHAND_DRAIN_SECONDS" $own.drainSeconds }}
{{- range $backend, $called := $processes }}
  {{- if has $name ($called.callers | default list) }}
    {{- $_ := set $env (printf "OWNHAND_%s_ADDRESS" (upper $backend)) (printf "dns:///%s:%v" (include "ownhand.host" (list $ $backend)) $called.port) }}
  {{- end }}
{{- end }}
{{- with $.Values.monitoring.otlpEndpoint }}
  {{- $env = merge $env (dict "OWNHAND_OTLP_ENDPOINT" . "OTEL_TRACES_SAMPLER" "parentbased_traceidratio" "OTEL_TRACES_SAMPLER_ARG" $.Values.monitoring.traceShare) }}
{{- end }}
{{- include "ownhand.fromSecret" (list $ "OWNHAND_INTERNAL_KEY" "internal-key") }}
{{- if eq $name "gateway" }}
{{ include "ownhand.fromSecret" (list $ "OWNHAND_API_KEY" "api-key") }}
{{- end }}
{{- if $process.store }}
{{ include "ownhand.fromSecret" (list $ "OWNHAND_REDIS_PASSWORD" "redis-password") }}
  {{- with $.Values.redis.external }}
    {{- $user := .username | empty | ternary "" (printf "%s@" (urlquery .username)) }}
    {{- $_ := set $env "OWNHAND_REDIS_URL" (printf "%s://%s%s/%v" (.tls | ternary "rediss" "redis") $user (include "ownhand.redisAddress" $) .database) }}
  {{- end }}
  {{- with $.Values.store }}
    {{- $_ := set $env "OWNHAND_STORE_URL" (.url | default "/data/store") }}
    {{- if .region }}{{ $_ := set $env "AWS_REGION" .region }}{{ end }}
    {{- if .endpoint }}{{ $_ := set $env "AWS_ENDPOINT" .endpoint }}{{ end }}
    {{- if hasPrefix "http://" .endpoint }}{{ $_ := set $env "AWS_ALLOW_HTTP" "true" }}{{ end }}
  {{- end }}
{{- end }}
{{- range $variable, $value := mergeOverwrite $env $.Values.env $own.env }}
- name: {{ $variable }}
  {{- /* As JSON, since a template prints a million as 1e+06. */}}
  value: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }}
{{- end }}
{{- end }}
