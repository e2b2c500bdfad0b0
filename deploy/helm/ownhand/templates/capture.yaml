{{- with .Values.capture }}
{{- if .enabled }}
{{- $it := list $ "capture" }}
# Its own, so that the release's namespace can stay restricted.
apiVersion: v1
kind: Namespace
metadata:
  name: {{ include "ownhand.captureNamespace" $ | quote }}
  labels:
    {{- include "ownhand.labels" $it | nindent 4 }}
    pod-security.kubernetes.io/enforce: privileged
    pod-security.kubernetes.io/warn: privileged
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "ownhand.metadata" $it | nindent 2 }}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  {{- include "ownhand.metadata" $it | nindent 2 }}
spec:
  updateStrategy:
    rollingUpdate: {maxUnavailable: 10%}
  selector:
    matchLabels:
      {{- include "ownhand.selector" $it | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "ownhand.labels" $it | nindent 8 }}
    spec:
      {{- include "ownhand.pod" $it | nindent 6 }}
      # The kiosk's browser reaches the service on the node's loopback.
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      containers:
        - name: capture
          {{- include "ownhand.image" $ | nindent 10 }}
          # Each node holds its own key. One Secret for the DaemonSet would give every kiosk the keys of all.
          command: [sh, -ac, '. "$0" && exec "$@"', /etc/ownhand/capture.env, ownhand, capture]
          args:
            - --server={{ .server | default (printf "grpcs://%s" $.Values.ingress.grpcHost) }}
            - --spool=/var/lib/ownhand-capture
          {{- if or $.Values.monitoring.namespace $.Values.monitoring.prometheusOperator }}
          env:
            - {name: OWNHAND_METRICS_PORT, value: "9464"}
            - {name: OWNHAND_METRICS_HOST, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
          ports:
            - {name: metrics, containerPort: 9464}
          {{- end }}
          # A gRPC probe would go to the node's own address, where nothing listens.
          readinessProbe: {tcpSocket: {host: 127.0.0.1, port: 50056}, periodSeconds: 10}
          {{- if .privileged }}
          resources: {{ toJson .resources }}
          # Not root, so it has no capability, and opens only the devices of its group.
          securityContext: {privileged: true, readOnlyRootFilesystem: true}
          {{- else }}
          resources: {{ merge (dict "limits" (dict .deviceResource 1)) .resources | toJson }}
          securityContext:
            {{- include "ownhand.confined" $ | nindent 12 }}
          {{- end }}
          volumeMounts:
            - {name: settings, mountPath: /etc/ownhand, readOnly: true}
            - {name: spool, mountPath: /var/lib/ownhand-capture}
            {{- if .privileged }}
            - {name: input, mountPath: /dev/input, readOnly: true}
            {{- end }}
      volumes:
        - {name: settings, hostPath: {path: /etc/ownhand, type: Directory}}
        - {name: spool, hostPath: {path: /var/lib/ownhand-capture, type: Directory}}
        {{- if .privileged }}
        - {name: input, hostPath: {path: /dev/input, type: Directory}}
        {{- end }}
{{- end }}
{{- end }}
