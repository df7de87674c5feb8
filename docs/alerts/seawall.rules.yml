# Prometheus alerts for Seawall. They take one job to be one namespace. ../reference/metrics.md says what to do about each.
# Each warning of the dashboard has a rule here, which fires if the warning lasts.
groups:
  - name: seawall
    rules:
      - alert: SeawallRedisNotInUse
        expr: count by (job) (seawall_redis_in_use == 0)
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} node(s) of {{ $labels.job }} cannot use Redis, and read from the database."

      - alert: SeawallRedisRefusesToStore
        expr: count by (job) (max_over_time(seawall_redis_refusing[1m]) == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Redis answers {{ $value }} node(s) of {{ $labels.job }} and will not store their values. It may be full."

      - alert: SeawallHeartbeatsLate
        expr: count by (job) (seawall_heartbeat_age_seconds > 1 and seawall_redis_in_use == 1)
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "Redis answers {{ $value }} node(s) of {{ $labels.job }} too slowly for local copies to be used."

      - alert: SeawallLoadsNotFinishing
        expr: sum by (job, cache) (seawall_overdue_loads > 0)
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} load(s) of cache {{ $labels.cache }} have been running far longer than usual."

      # Other libraries' caches have cache_load_total too.
      - alert: SeawallLoadsFailing
        expr: |
          sum by (job, cache) (rate(cache_load_total{result="failure"}[5m]))
            / sum by (job, cache) (rate(cache_load_total[5m])) > 0.5
          and on (job, cache) seawall_overdue_loads
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the loads of cache {{ $labels.cache }} throw."

      - alert: SeawallLoadsQueued
        expr: sum by (job) (seawall_gate_queued > 0 or seawall_own_gate_queued > 0)
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} loads of {{ $labels.job }} wait at a gate."

      - alert: SeawallLoadsShed
        expr: |
          sum by (job, cache) (rate(seawall_shed_reads_total[5m]))
            / sum by (job, cache) (rate(seawall_reads_total[5m])) > 0.01
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "The gate sheds {{ $value | humanizePercentage }} of the reads of cache {{ $labels.cache }}."

      # Only a load closes a breaker, so that of an idle cache says nothing of the database.
      - alert: SeawallBreakerOpen
        expr: |
          count by (job, cache) (
            seawall_breaker_open == 1 and on (job, instance, cache) rate(seawall_reads_total{tier="miss"}[2m]) > 0
          )
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "Loads of cache {{ $labels.cache }} keep failing on {{ $value }} node(s)."

      - alert: SeawallDegradedAnswers
        expr: |
          sum by (job, cache) (rate(seawall_degraded_answers_total{origin="fallback"}[5m]))
            / sum by (job, cache) (rate(seawall_reads_total[5m])) > 0.01
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Cache {{ $labels.cache }} answers {{ $value | humanizePercentage }} of its reads with the fallback."

      # Puts and refreshes are refused too, so it also takes misses.
      - alert: SeawallValuesNotStored
        expr: |
          sum by (job, cache) (rate(seawall_refused_fills_total[5m]) + rate(seawall_uncacheable_values_total[5m])) > 2
          > 0.9 * (
            sum by (job, cache) (rate(seawall_reads_total{tier="miss"}[5m]))
              - sum by (job, cache) (rate(seawall_coalesced_waits_total[5m])) > 2
          )
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Nearly nothing that is loaded for cache {{ $labels.cache }} reaches Redis."

      - alert: SeawallMostReadsMiss
        expr: |
          sum by (job) (rate(seawall_reads_total{tier="miss"}[5m])) / sum by (job) (rate(seawall_reads_total[5m])) > 0.5
          and sum by (job) (rate(seawall_reads_total{tier="miss"}[5m])) > 5
          unless sum by (job) (seawall_mode{mode="bypass"}) > 0
        for: 15m
        labels: {severity: info}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the reads of {{ $labels.job }} reach the database."

      # Against the cache's own past, since a good hit rate for one cache is a bad one for another.
      - alert: SeawallMissesSurged
        expr: |
          sum by (job, cache) (rate(seawall_reads_total{tier="miss"}[5m]))
            / sum by (job, cache) (rate(seawall_reads_total[5m]))
          > 0.25 + sum by (job, cache) (rate(seawall_reads_total{tier="miss"}[30m] offset 1h))
            / sum by (job, cache) (rate(seawall_reads_total[30m] offset 1h))
          and sum by (job, cache) (rate(seawall_reads_total[5m])) > 1
          unless sum by (job, cache) (seawall_mode{mode!="normal"}) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Cache {{ $labels.cache }} misses {{ $value | humanizePercentage }} of its reads, far more than an hour ago."

      - alert: SeawallJournalBacklog
        expr: sum by (job) (seawall_journal_backlog > 0)
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} invalidations of {{ $labels.job }} wait for Redis."

      - alert: SeawallOutboxBehind
        expr: max by (job) (seawall_outbox_age_seconds) > 30
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "An invalidation has been in the outbox of {{ $labels.job }} for {{ $value | humanizeDuration }}."

      - alert: SeawallCaptureNotRunning
        expr: max by (job, capture) (seawall_capture_running) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "No node of {{ $labels.job }} reads the database's log for capture {{ $labels.capture }}."

      - alert: SeawallCaptureBehind
        expr: max by (job, capture) (seawall_capture_lag_seconds) > 60
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Capture {{ $labels.capture }} is {{ $value | humanizeDuration }} behind the database."

      - alert: SeawallCaptureProblem
        expr: max by (job, capture) (seawall_capture_problem) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Capture {{ $labels.capture }} reports a problem. The log says which."

      - alert: SeawallStaleEntriesFound
        expr: sum by (job, cache) (increase(seawall_audits_total{result="mismatch"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Cache {{ $labels.cache }} held values that no write explains. The log names the keys."

      - alert: SeawallFilterHidRows
        expr: sum by (job, cache) (increase(seawall_filter_hidden_rows_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "The key filter of cache {{ $labels.cache }} hid rows whose insert no write announced."

      - alert: SeawallFilterNotInUse
        expr: count by (job, cache) (seawall_filter_in_use == 0 and on (job, instance) seawall_redis_in_use == 1)
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "The key filter of cache {{ $labels.cache }} is not being built."

      - alert: SeawallLocksLost
        expr: sum by (job) (increase(seawall_lock_lost_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }} lost locks while it held them."

      - alert: SeawallKillSwitchLeftOn
        expr: count by (job, cache, mode) (seawall_mode{mode!="normal"} == 1)
        for: 1h
        labels: {severity: info}
        annotations:
          summary: "Cache {{ $labels.cache }} has been in {{ $labels.mode }} for an hour."
