# Checks with `promtool test rules` that each example alert fires for the server "bad", and for no other.
rule_files: [../../../../share/prometheus/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="loam",instance="good"}', values: '1+0x60'}
      - {series: 'up{job="loam",instance="bad"}', values: '0+0x60'}
      - {series: 'probe_success{job="loam-writes",instance="good"}', values: '1+0x60'}
      - {series: 'probe_success{job="loam-writes",instance="bad"}', values: '0+0x60'}
      - {series: 'loam_disk_free_bytes{job="loam",instance="good"}', values: '3000000000+0x60'}
      - {series: 'loam_disk_free_bytes{job="loam",instance="bad"}', values: '1100000000+0x60'}
      - {series: 'loam_store_bytes{job="loam",instance="good"}', values: '1000000000+0x60'}
      - {series: 'loam_store_bytes{job="loam",instance="bad"}', values: '1000000000+0x60'}
      - {series: 'loam_audit_log_failing{job="loam",instance="good"}', values: '0+0x60'}
      - {series: 'loam_audit_log_failing{job="loam",instance="bad"}', values: '1+0x60'}
      - {series: 'loam_requests_total{job="loam",instance="good",listener="http",outcome="ok"}', values: '0+100x60'}
      - {series: 'loam_requests_total{job="loam",instance="bad",listener="http",outcome="ok"}', values: '0+100x60'}
      - {series: 'loam_requests_total{job="loam",instance="good",listener="http",outcome="failed"}', values: '0+1x60'}
      - {series: 'loam_requests_total{job="loam",instance="bad",listener="http",outcome="failed"}', values: '0+10x60'}
      - {series: 'loam_commit_duration_seconds_bucket{job="loam",instance="good",le="0.5"}', values: '0+100x60'}
      - {series: 'loam_commit_duration_seconds_bucket{job="loam",instance="bad",le="0.5"}', values: '0+90x60'}
      - {series: 'loam_commit_duration_seconds_bucket{job="loam",instance="good",le="2.5"}', values: '0+100x60'}
      - {series: 'loam_commit_duration_seconds_bucket{job="loam",instance="bad",le="2.5"}', values: '0+100x60'}
      - {series: 'loam_commit_duration_seconds_bucket{job="loam",instance="good",le="+Inf"}', values: '0+100x60'}
      - {series: 'loam_commit_duration_seconds_bucket{job="loam",instance="bad",le="+Inf"}', values: '0+100x60'}
      - {series: 'loam_webhook_backlog{job="loam",instance="good"}', values: '100-1x60'}
      - {series: 'loam_webhook_backlog{job="loam",instance="bad"}', values: '5+0x60'}
      - {series: 'loam_certificate_expiry_timestamp_seconds{job="loam",instance="good",certificate="peer"}', values: '2000000+0x60'}
      - {series: 'loam_certificate_expiry_timestamp_seconds{job="loam",instance="bad",certificate="peer"}', values: '1000000+0x60'}
      - {series: 'loam_cluster_is_leader{job="good",instance="good"}', values: '1+0x60'}
      - {series: 'loam_cluster_is_leader{job="bad",instance="bad"}', values: '0+0x60'}
      - {series: 'loam_cluster_follower_up{job="loam",instance="good",follower="n2"}', values: '1+0x60'}
      - {series: 'loam_cluster_follower_up{job="loam",instance="bad",follower="n2"}', values: '0+0x60'}
      - {series: 'loam_cluster_follower_up{job="loam",instance="good",follower="n3"}', values: '1+0x60'}
      - {series: 'loam_cluster_follower_up{job="loam",instance="bad",follower="n3"}', values: '1+0x60'}
      - {series: 'loam_cluster_follower_lag_entries{job="loam",instance="good",follower="n2"}', values: '0+0x60'}
      - {series: 'loam_cluster_follower_lag_entries{job="loam",instance="bad",follower="n2"}', values: '5000+0x60'}
      - {series: 'loam_cluster_follower_lag_entries{job="loam",instance="good",follower="n3"}', values: '2+0x60'}
      - {series: 'loam_cluster_follower_lag_entries{job="loam",instance="bad",follower="n3"}', values: '5000+0x60'}
    promql_expr_test:
      - expr: count by (alertname, instance, job, follower) (ALERTS{alertstate="firing"})
        eval_time: 50m
        exp_samples:
          - {labels: '{alertname="LoamDown",job="loam",instance="bad"}', value: 1}
          - {labels: '{alertname="LoamRefusesWrites",job="loam-writes",instance="bad"}', value: 1}
          - {labels: '{alertname="LoamDiskLow",job="loam",instance="bad"}', value: 1}
          - {labels: '{alertname="LoamAuditLogFailing",job="loam",instance="bad"}', value: 1}
          - {labels: '{alertname="LoamRequestsFailing",job="loam",instance="bad"}', value: 1}
          - {labels: '{alertname="LoamCommitsSlow",job="loam",instance="bad"}', value: 1}
          - {labels: '{alertname="LoamWebhooksStuck",job="loam",instance="bad"}', value: 1}
          - {labels: '{alertname="LoamCertificateExpiring",job="loam",instance="bad"}', value: 1}
          - {labels: '{alertname="LoamNoLeader",job="bad"}', value: 1}
          - {labels: '{alertname="LoamFollowerLost",job="loam",instance="bad",follower="n2"}', value: 1}
          - {labels: '{alertname="LoamFollowerBehind",job="loam",instance="bad",follower="n3"}', value: 1}
