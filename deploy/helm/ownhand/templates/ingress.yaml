{{- with .Values.ingress }}
{{- if .enabled }}
{{- /* By default ingress-nginx takes 1 MB, holds back a stream, and ends one that is quiet for a minute. */}}
{{- $nginx := dict
  "nginx.ingress.kubernetes.io/proxy-body-size" "8m"
  "nginx.ingress.kubernetes.io/proxy-buffering" "off"
  "nginx.ingress.kubernetes.io/proxy-request-buffering" "off"
  "nginx.ingress.kubernetes.io/proxy-read-timeout" "3600" }}
{{- /* The limit would count a whole gRPC stream; the gateway limits each message. */}}
{{- $nginxGrpc := merge (dict
  "nginx.ingress.kubernetes.io/backend-protocol" "GRPC"
  "nginx.ingress.kubernetes.io/proxy-body-size" "0") $nginx }}
{{- $ingress := . }}
{{- range list
  (dict "service" "gateway" "port" "http" "host" .host "annotations" (merge (dict) .annotations $nginx))
  (dict "service" "grpc" "port" "grpc" "host" .grpcHost "annotations" (merge (dict) .grpcAnnotations $nginxGrpc)) }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "ownhand.metadata" (list $ .service) | nindent 2 }}
  annotations:
    {{- toYaml .annotations | nindent 4 }}
spec:
  {{- with $ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  tls:
    - hosts: [{{ quote $ingress.host }}, {{ quote $ingress.grpcHost }}]
      secretName: {{ quote $ingress.tlsSecret }}
  rules:
    - host: {{ quote .host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: {name: {{ include "ownhand.name" $ }}-{{ .service }}, port: {name: {{ .port }}}}
{{- end }}
{{- end }}
{{- end }}
