apiVersion: v1
kind: Service
metadata:
  {{- include "ownhand.metadata" (list . "gateway") | nindent 2 }}
spec:
  selector:
    {{- include "ownhand.selector" (list . "gateway") | nindent 4 }}
  ports:
    - {name: http, port: 8080, targetPort: http}
    - {name: grpc, port: 50051, targetPort: grpc, appProtocol: kubernetes.io/h2c}
---
# Headless, like the rest: a gRPC caller holds its connection, so it must know every pod to spread its calls.
apiVersion: v1
kind: Service
metadata:
  {{- include "ownhand.metadata" (list . "grpc") | nindent 2 }}
  annotations:
    traefik.ingress.kubernetes.io/service.serversscheme: h2c
spec:
  clusterIP: None
  selector:
    {{- include "ownhand.selector" (list . "gateway") | nindent 4 }}
  ports:
    - {name: grpc, port: 50051, targetPort: grpc, appProtocol: kubernetes.io/h2c}
{{- range $name, $process := include "ownhand.processes" . | fromYaml }}
{{- if $process.callers }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "ownhand.metadata" (list $ $name) | nindent 2 }}
spec:
  clusterIP: None
  # gRPC uses only the pods that are listening, and backs off for minutes from a name with no address.
  publishNotReadyAddresses: true
  selector:
    {{- include "ownhand.selector" (list $ $name) | nindent 4 }}
  ports:
    - {name: grpc, port: {{ $process.port }}, targetPort: grpc, appProtocol: kubernetes.io/h2c}
{{- end }}
{{- end }}
