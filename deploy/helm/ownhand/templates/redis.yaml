{{- if not .Values.redis.external.host }}
{{- $it := list . "redis" }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "ownhand.metadata" $it | nindent 2 }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "ownhand.metadata" $it | nindent 2 }}
spec:
  selector:
    {{- include "ownhand.selector" $it | nindent 4 }}
  ports:
    - {name: redis, port: 6379, targetPort: redis}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "ownhand.metadata" $it | nindent 2 }}
spec:
  replicas: 1
  # The system does without Redis for a while. With two, its replicas would not hear each other.
  strategy: {type: Recreate}
  selector:
    matchLabels:
      {{- include "ownhand.selector" $it | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "ownhand.selector" $it | nindent 8 }}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      {{- include "ownhand.pod" $it | nindent 6 }}
      containers:
        - name: redis
          image: {{ quote .Values.redis.image }}
          command: [redis-server]
          args:
            {{- range list "--requirepass" "$(PASSWORD)" "--save" "" "--maxmemory" .Values.redis.maxMemory "--maxmemory-policy" "volatile-lru" }}
            - {{ quote . }}
            {{- end }}
          env:
            {{- include "ownhand.fromSecret" (list . "PASSWORD" "redis-password") | nindent 12 }}
          ports:
            - {name: redis, containerPort: 6379}
          readinessProbe: {tcpSocket: {port: redis}, periodSeconds: 2}
          livenessProbe: {tcpSocket: {port: redis}, periodSeconds: 10, failureThreshold: 6}
          resources: {{ toJson .Values.redis.resources }}
          securityContext:
            {{- include "ownhand.confined" . | nindent 12 }}
{{- end }}
