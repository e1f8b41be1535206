# Example alerts for loam-server. docs/operating.md says what to do about each.
# They expect a scrape job named "loam" for each cluster or single server, and a job named
# "loam-writes" that probes /healthz?write through the blackbox exporter.
groups:
  - name: loam
    rules:
      - alert: LoamDown
        expr: up{job="loam"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped: it is down, or the token has expired."

      - alert: LoamRefusesWrites
        expr: probe_success{job="loam-writes"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} takes no writes."

      - alert: LoamDiskLow
        expr: loam_disk_free_bytes < loam_store_bytes + 256 * 1024 * 1024
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is short of room to rewrite its store."

      - alert: LoamAuditLogFailing
        expr: loam_audit_log_failing == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot write its audit log, and refuses writes."

      - alert: LoamRequestsFailing
        expr: >
          sum without (outcome) (rate(loam_requests_total{outcome="failed"}[5m]))
            > 0.05 * sum without (outcome) (rate(loam_requests_total[5m]))
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} fails over 5% of the requests to {{ $labels.listener }}."

      - alert: LoamCommitsSlow
        expr: histogram_quantile(0.99, rate(loam_commit_duration_seconds_bucket[5m])) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} takes over half a second for some commits."

      - alert: LoamWebhooksStuck
        expr: loam_webhook_backlog > 0 and deriv(loam_webhook_backlog[10m]) >= 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "The messages that wait at {{ $labels.instance }} are not getting fewer."

      - alert: LoamCertificateExpiring
        expr: loam_certificate_expiry_timestamp_seconds - time() < 14 * 86400
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.certificate }} certificate of {{ $labels.instance }} ends within 14 days."

      - alert: LoamNoLeader
        expr: max by (job) (loam_cluster_is_leader) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The cluster {{ $labels.job }} has no leader."

      - alert: LoamFollowerLost
        expr: loam_cluster_follower_up == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "The leader has lost {{ $labels.follower }}."

      - alert: LoamFollowerBehind
        expr: loam_cluster_follower_lag_entries > 1000 and loam_cluster_follower_up == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.follower }} answers, but does not catch up."
