{{- /* Values that the schema allows one by one, and that cannot work. */}}
{{- with .Values.store }}
  {{- if and .url (not (regexMatch "^s3://[^/]" .url)) }}
    {{- fail "store.url must be s3://BUCKET or s3://BUCKET/PREFIX: a path or memory would give each replica a separate store. Leave it empty to use the shared volume." }}
  {{- end }}
  {{- if and (not .url) (or .endpoint .region .existingSecret) }}
    {{- fail "store.endpoint, store.region and store.existingSecret need store.url; without it, the store would be a volume." }}
  {{- end }}
{{- end }}

{{- $envs := dict "env" .Values.env }}
{{- range $name, $_ := include "ownhand.processes" . | fromYaml }}
  {{- $own := get $.Values $name }}
  {{- $_ := set $envs (printf "%s.env" $name) $own.env }}
  {{- if lt (int $own.replicas.max) (int $own.replicas.min) }}
    {{- fail (printf "%s.replicas.max is below %s.replicas.min." $name $name) }}
  {{- end }}
{{- end }}
{{- range $place, $env := $envs }}
  {{- range $variable, $_ := $env }}
    {{- if regexMatch "^(OWNHAND_(STORE_URL|DATA_DIR)|AWS_(ENDPOINT.*|BUCKET.*))$" $variable }}
      {{- fail (printf "%s.%s could give replicas separate stores; use the values under `store`." $place $variable) }}
    {{- else if regexMatch "^(OWNHAND_(API_KEY|INTERNAL_KEY|REDIS_PASSWORD)|AWS_(ACCESS_KEY_ID|SECRET_ACCESS_KEY))$" $variable }}
      {{- fail (printf "%s.%s belongs in a Secret; see existingSecret and store.existingSecret." $place $variable) }}
    {{- else if regexMatch "^OWNHAND_(.*_PORT|.*_ADDRESS|HOST|SOCKET|REDIS_URL|DRAIN_SECONDS|TLS_.*)$" $variable }}
      {{- fail (printf "%s.%s is the chart's to set, because its Services and probes depend on it." $place $variable) }}
    {{- end }}
  {{- end }}
{{- end }}

{{- with .Values.redis.external }}
  {{- if and .host (not $.Values.existingSecret) }}
    {{- fail "redis.external.host needs existingSecret, whose redis-password is that server's." }}
  {{- end }}
  {{- if and (not .host) (or .tls .username .database (ne (int .port) 6379)) }}
    {{- fail "the values under redis.external need redis.external.host." }}
  {{- end }}
{{- end }}

{{- with .Values.ingress }}
  {{- if and .enabled (or (not (and .host .grpcHost .tlsSecret)) (eq .host .grpcHost)) }}
    {{- fail "the Ingress needs ingress.host, a different ingress.grpcHost and ingress.tlsSecret." }}
  {{- end }}
{{- end }}

{{- if and .Values.monitoring.prometheusOperator .Values.networkPolicy.enabled (not .Values.monitoring.namespace) }}
  {{- fail "set monitoring.namespace to where Prometheus runs, or the network policies will keep it out." }}
{{- end }}

{{- with .Values.capture }}
  {{- if .enabled }}
    {{- if eq (empty .deviceResource) (not .privileged) }}
      {{- fail "to open a tablet, capture needs either capture.deviceResource (from a device plugin) or capture.privileged." }}
    {{- else if not (or .server $.Values.ingress.enabled) }}
      {{- fail "capture needs the Ingress or capture.server, so that ink leaves a kiosk over TLS." }}
    {{- else if eq .namespace $.Release.Namespace }}
      {{- fail "capture.namespace is privileged, so it must not be the release's own." }}
    {{- else if not .nodeSelector }}
      {{- fail "capture.nodeSelector must pick out the kiosks." }}
    {{- end }}
  {{- end }}
{{- end }}
