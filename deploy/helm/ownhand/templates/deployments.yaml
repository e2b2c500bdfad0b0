{{- range $name, $process := include "ownhand.processes" . | fromYaml }}
{{- $own := get $.Values $name }}
{{- $it := list $ $name }}
{{- $mounts := and $process.store (not $.Values.store.url) }}
{{- $pinned := and $process.store (include "ownhand.oneNode" $) }}
{{- /* Nobody calls a worker. */}}
{{- $handover := eq $name "worker" | ternary 0 (int $.Values.handoverSeconds) }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "ownhand.metadata" $it | nindent 2 }}
  {{- if $process.store }}
  annotations: {{ toJson $.Values.store.serviceAccountAnnotations }}
  {{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "ownhand.metadata" $it | nindent 2 }}
spec:
  {{- if eq (int $own.replicas.min) (int $own.replicas.max) }}
  replicas: {{ int $own.replicas.min }}
  {{- end }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 25%}
  selector:
    matchLabels:
      {{- include "ownhand.selector" $it | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "ownhand.labels" $it | nindent 8 }}
        {{- if $pinned }}
        ownhand/mounts-store: "true"
        {{- end }}
      annotations: {{ toJson $.Values.podAnnotations }}
    spec:
      {{- include "ownhand.pod" $it | nindent 6 }}
      terminationGracePeriodSeconds: {{ add $handover $own.drainSeconds 10 }}
      {{- if $pinned }}
      affinity:
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels:
                  {{- include "ownhand.releaseSelector" $ | nindent 18 }}
                  ownhand/mounts-store: "true"
      {{- else }}
      topologySpreadConstraints:
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "ownhand.selector" $it | nindent 14 }}
        {{- end }}
      {{- end }}
      containers:
        - name: {{ $name }}
          {{- include "ownhand.image" $ | nindent 10 }}
          command: [ownhand, serve, {{ $name }}]
          env:
            {{- include "ownhand.env" $it | nindent 12 }}
          {{- if and $process.store $.Values.store.existingSecret }}
          envFrom:
            - secretRef: {name: {{ quote $.Values.store.existingSecret }}}
          {{- end }}
          ports:
            - {name: grpc, containerPort: {{ $process.port }}}
            - {name: metrics, containerPort: 9464}
            {{- if eq $name "gateway" }}
            - {name: http, containerPort: 8080}
            {{- end }}
          # A process listens only once it has loaded its kernels and models. No probe depends on another
          # service, so that one outage does not spread.
          startupProbe: {grpc: {port: {{ $process.port }}}, periodSeconds: 1, timeoutSeconds: 3, failureThreshold: 180}
          readinessProbe: {grpc: {port: {{ $process.port }}}, periodSeconds: 5, timeoutSeconds: 5, failureThreshold: 3}
          livenessProbe: {grpc: {port: {{ $process.port }}}, periodSeconds: 10, timeoutSeconds: 10, failureThreshold: 6}
          {{- if $handover }}
          lifecycle:
            preStop:
              exec: {command: [sleep, {{ quote $handover }}]}
          {{- end }}
          resources: {{ toJson $own.resources }}
          securityContext:
            {{- include "ownhand.confined" $ | nindent 12 }}
          {{- if $mounts }}
          volumeMounts:
            - {name: store, mountPath: /data}
      volumes:
        - name: store
          persistentVolumeClaim:
            claimName: {{ $.Values.store.volume.existingClaim | default (printf "%s-store" (include "ownhand.name" $)) | quote }}
          {{- end }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "ownhand.metadata" $it | nindent 2 }}
spec:
  # Pods that share one node's volume can only move together; a tighter budget would stall the node's drain.
  maxUnavailable: {{ if $pinned }}100%{{ else }}1{{ end }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "ownhand.selector" $it | nindent 6 }}
{{- end }}
