{{- with .Values.monitoring }}
{{- if .prometheusOperator }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "ownhand.metadata" (list $ "metrics") | nindent 2 }}
    {{- range $label, $value := .labels }}
    {{ $label }}: {{ quote $value }}
    {{- end }}
spec:
  namespaceSelector:
    matchNames:
      - {{ quote $.Release.Namespace }}
      {{- if $.Values.capture.enabled }}
      - {{ include "ownhand.captureNamespace" $ | quote }}
      {{- end }}
  selector:
    matchLabels:
      {{- include "ownhand.releaseSelector" $ | nindent 6 }}
  podMetricsEndpoints:
    - port: metrics
      # The dashboard and the alerts go by these two labels.
      relabelings:
        - {targetLabel: component, sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_component]}
        - {targetLabel: ownhand, replacement: {{ printf "%s/%s" $.Release.Namespace $.Release.Name | quote }}}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "ownhand.metadata" (list $ "alerts") | nindent 2 }}
    {{- range $label, $value := .labels }}
    {{ $label }}: {{ quote $value }}
    {{- end }}
spec:
  {{- $.Files.Get "files/alerts.yaml" | replace `ownhand!=""` (printf `ownhand="%s/%s"` $.Release.Namespace $.Release.Name) | nindent 2 }}
{{- end }}
{{- if .dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "ownhand.metadata" (list $ "dashboard") | nindent 2 }}
    grafana_dashboard: "1"
data:
  ownhand.json: |
    {{- $.Files.Get "files/dashboard.json" | nindent 4 }}
{{- end }}
{{- end }}
