# Prometheus rules. Each target needs two labels: `ownhand` names its installation, and `component` its process.
groups:
  - name: ownhand
    rules:
      - alert: OwnhandServiceDown
        expr: |
          max by (ownhand, component) (max_over_time(up{ownhand!="", component!="capture"}[1d]))
            unless max by (ownhand, component) (up{ownhand!=""}) == 1
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: No {{ $labels.component }} replica is up.
          description: Read its pods' events and logs.

      - alert: OwnhandCallsFailing
        expr: |
          sum by (ownhand) (rate(ownhand_calls_total{ownhand!="", component="gateway", code=~"INTERNAL|UNKNOWN|UNAVAILABLE|DATA_LOSS|DEADLINE_EXCEEDED"}[5m]))
            / sum by (ownhand) (rate(ownhand_calls_total{ownhand!="", component="gateway"}[5m])) > 0.02
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of calls fail through no fault of the caller."
          description: Run `ownhand doctor` in a gateway pod.

      - alert: OwnhandWritingSlow
        expr: |
          histogram_quantile(0.95, sum by (ownhand, le) (rate(ownhand_call_seconds_bucket{ownhand!="", component="gateway", method="Write"}[5m]))) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One Write in twenty takes more than a second.
          description: Raise synthesis.replicas.max if its pods are busy; otherwise look at the store's latency.

      - alert: OwnhandJobsWaiting
        expr: max by (ownhand) (ownhand_queue_age_seconds{ownhand!=""}) > 300
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A training job has been waiting for {{ $value | humanizeDuration }}.
          description: Check that Redis and the workers are up, or raise worker.replicas.max.

      - alert: OwnhandRedisFailing
        expr: sum by (ownhand) (rate(ownhand_redis_failures_total{ownhand!=""}[2m])) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Redis is failing. Writing goes on, but training waits.
          description: Run `ownhand doctor redis` in a gateway pod.

      - alert: OwnhandSpoolFilling
        expr: ownhand_spool_bytes{ownhand!=""} / ownhand_spool_limit_bytes > 0.5
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The spool of the kiosk at {{ $labels.instance }} is more than half full.
          description: Its strokes are not reaching the gateway; its log says why.
