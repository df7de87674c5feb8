# For `promtool test rules`. The job "sick" has every fault, and the job "well" stays just short of each.
rule_files: [seawall.rules.yml]
evaluation_interval: 1m

tests:
  - name: faults of a node
    interval: 1m
    input_series:
      - {series: 'seawall_redis_in_use{job="sick", instance="a"}', values: "0x40"}
      - {series: 'seawall_redis_in_use{job="sick", instance="b"}', values: "1x40"}
      - {series: 'seawall_redis_in_use{job="well", instance="a"}', values: "1x4 0 1x40"}
      - {series: 'seawall_heartbeat_age_seconds{job="sick", instance="a"}', values: "60+60x40"}
      - {series: 'seawall_heartbeat_age_seconds{job="sick", instance="b"}', values: "1.5x40"}
      - {series: 'seawall_heartbeat_age_seconds{job="well", instance="a"}', values: "0.25x40"}
      - {series: 'seawall_journal_backlog{job="sick", instance="a"}', values: "7x40"}
      - {series: 'seawall_journal_backlog{job="well", instance="a"}', values: "0x3 7 7 0x40"}
      - {series: 'seawall_outbox_age_seconds{job="sick", instance="a"}', values: "90x40"}
      - {series: 'seawall_outbox_age_seconds{job="sick", instance="b"}', values: "89x40"}
      - {series: 'seawall_outbox_age_seconds{job="well", instance="a"}', values: "29x40"}
      - {series: 'seawall_lock_lost_total{job="sick", instance="a"}', values: "0 0 1x40"}
      - {series: 'seawall_lock_lost_total{job="well", instance="a"}', values: "3x40"}
      - {series: 'seawall_filter_in_use{job="sick", instance="a", cache="rows"}', values: "0x40"}
      - {series: 'seawall_filter_in_use{job="sick", instance="b", cache="ids"}', values: "0x40"}
      - {series: 'seawall_filter_in_use{job="well", instance="a", cache="ids"}', values: "0x20 1x20"}
    alert_rule_test:
      - eval_time: 5m
        alertname: SeawallRedisNotInUse
        exp_alerts:
          - exp_labels: {job: sick, severity: critical}
            exp_annotations: {summary: "1 node(s) of sick cannot use Redis, and read from the database."}
      - eval_time: 5m
        alertname: SeawallHeartbeatsLate
        exp_alerts:
          - exp_labels: {job: sick, severity: warning}
            exp_annotations: {summary: "Redis answers 1 node(s) of sick too slowly for local copies to be used."}
      - eval_time: 5m
        alertname: SeawallJournalBacklog
        exp_alerts:
          - exp_labels: {job: sick, severity: warning}
            exp_annotations: {summary: "7 invalidations of sick wait for Redis."}
      - eval_time: 5m
        alertname: SeawallOutboxBehind
        exp_alerts:
          - exp_labels: {job: sick, severity: critical}
            exp_annotations: {summary: "An invalidation has been in the outbox of sick for 1m 30s."}
      - eval_time: 5m
        alertname: SeawallLocksLost
        exp_alerts:
          - exp_labels: {job: sick, severity: warning}
            exp_annotations: {summary: "sick lost locks while it held them."}
      - {eval_time: 20m, alertname: SeawallLocksLost, exp_alerts: []}
      - eval_time: 35m
        alertname: SeawallFilterNotInUse
        exp_alerts:
          - exp_labels: {job: sick, cache: ids, severity: warning}
            exp_annotations: {summary: "The key filter of cache ids is not being built."}

  - name: faults of a cache
    interval: 1m
    input_series:
      - {series: 'seawall_reads_total{job="sick", cache="rows", tier="miss"}', values: "0+1000x20"}
      - {series: 'seawall_reads_total{job="well", cache="rows", tier="miss"}', values: "0+1000x20"}
      - {series: 'seawall_shed_reads_total{job="sick", cache="rows"}', values: "0+50x20"}
      - {series: 'seawall_shed_reads_total{job="well", cache="rows"}', values: "0+9x20"}
      - {series: 'seawall_degraded_answers_total{job="sick", cache="rows", origin="fallback"}', values: "0+20x20"}
      - {series: 'seawall_degraded_answers_total{job="well", cache="rows", origin="fallback"}', values: "0+9x20"}
      - {series: 'seawall_degraded_answers_total{job="well", cache="rows", origin="stale"}', values: "0+500x20"}
      - {series: 'seawall_breaker_open{job="sick", cache="rows"}', values: "1x20"}
      - {series: 'seawall_breaker_open{job="well", cache="rows"}', values: "0x9 1 0x10"}
      - {series: 'seawall_breaker_open{job="well", cache="idle"}', values: "0x6 1x13"}
      - {series: 'seawall_reads_total{job="well", cache="idle", tier="miss"}', values: "0x6 10x13"}
      - {series: 'seawall_audits_total{job="sick", cache="rows", result="mismatch"}', values: "0x8 1x12"}
      - {series: 'seawall_audits_total{job="well", cache="rows", result="mismatch"}', values: "0x20"}
      - {series: 'seawall_audits_total{job="well", cache="rows", result="undecided"}', values: "0+5x20"}
      - {series: 'seawall_filter_hidden_rows_total{job="sick", cache="rows"}', values: "0x8 1x12"}
      - {series: 'seawall_filter_hidden_rows_total{job="well", cache="rows"}', values: "0x20"}
    alert_rule_test:
      - eval_time: 10m
        alertname: SeawallLoadsShed
        exp_alerts:
          - exp_labels: {job: sick, cache: rows, severity: critical}
            exp_annotations: {summary: "The gate sheds 5% of the reads of cache rows."}
      - eval_time: 10m
        alertname: SeawallDegradedAnswers
        exp_alerts:
          - exp_labels: {job: sick, cache: rows, severity: warning}
            exp_annotations: {summary: "Cache rows answers 2% of its reads with the fallback."}
      - eval_time: 10m
        alertname: SeawallBreakerOpen
        exp_alerts:
          - exp_labels: {job: sick, cache: rows, severity: critical}
            exp_annotations: {summary: "Loads of cache rows keep failing on 1 node(s)."}
      - eval_time: 10m
        alertname: SeawallStaleEntriesFound
        exp_alerts:
          - exp_labels: {job: sick, cache: rows, severity: warning}
            exp_annotations: {summary: "Cache rows held values that no write explains. The log names the keys."}
      - eval_time: 10m
        alertname: SeawallFilterHidRows
        exp_alerts:
          - exp_labels: {job: sick, cache: rows, severity: warning}
            exp_annotations: {summary: "The key filter of cache rows hid rows whose insert no write announced."}

  - name: loads that do not finish, and values that are not stored
    interval: 1m
    input_series:
      - {series: 'seawall_redis_refusing{job="sick", instance="a"}', values: "1x20"}
      - {series: 'seawall_redis_refusing{job="well", instance="a"}', values: "0x9 1 0x10"}
      - {series: 'seawall_overdue_loads{job="sick", cache="rows"}', values: "12x20"}
      - {series: 'seawall_overdue_loads{job="well", cache="rows"}', values: "0x9 1 0x10"}
      - {series: 'seawall_gate_queued{job="sick", instance="a"}', values: "4x20"}
      - {series: 'seawall_own_gate_queued{job="sick", instance="a", cache="rows"}', values: "3x20"}
      - {series: 'seawall_gate_queued{job="well", instance="a"}', values: "0x8 4 4 0x10"}
      - {series: 'cache_load_total{job="sick", cache="rows", result="failure"}', values: "0+60x20"}
      - {series: 'cache_load_total{job="sick", cache="rows", result="success"}', values: "0+40x20"}
      - {series: 'cache_load_total{job="well", cache="rows", result="failure"}', values: "0+49x20"}
      - {series: 'cache_load_total{job="well", cache="rows", result="success"}', values: "0+51x20"}
      - {series: 'cache_load_total{job="well", cache="caffeine", result="failure"}', values: "0+60x20"}
      - {series: 'seawall_reads_total{job="sick", cache="rows", tier="miss"}', values: "0+1200x20"}
      - {series: 'seawall_reads_total{job="sick", cache="rows", tier="local"}', values: "0+800x20"}
      - {series: 'seawall_reads_total{job="well", cache="rows", tier="miss"}', values: "0+1200x20"}
      - {series: 'seawall_reads_total{job="well", cache="rows", tier="local"}', values: "0+1300x20"}
      - {series: 'seawall_coalesced_waits_total{job="sick", cache="rows"}', values: "0+200x20"}
      - {series: 'seawall_coalesced_waits_total{job="well", cache="rows"}', values: "0+200x20"}
      - {series: 'seawall_refused_fills_total{job="sick", cache="rows"}', values: "0+850x20"}
      - {series: 'seawall_refused_fills_total{job="well", cache="rows"}', values: "0+850x20"}
      - {series: 'seawall_uncacheable_values_total{job="sick", cache="rows"}', values: "0+100x20"}
      - {series: 'seawall_uncacheable_values_total{job="well", cache="rows"}', values: "0x20"}
      - {series: 'seawall_reads_total{job="well", cache="puts", tier="miss"}', values: "0+10x20"}
      - {series: 'seawall_coalesced_waits_total{job="well", cache="puts"}', values: "0x20"}
      - {series: 'seawall_refused_fills_total{job="well", cache="puts"}', values: "0+850x20"}
      - {series: 'seawall_uncacheable_values_total{job="well", cache="puts"}', values: "0x20"}
    alert_rule_test:
      - eval_time: 10m
        alertname: SeawallRedisRefusesToStore
        exp_alerts:
          - exp_labels: {job: sick, severity: critical}
            exp_annotations: {summary: "Redis answers 1 node(s) of sick and will not store their values. It may be full."}
      - eval_time: 10m
        alertname: SeawallLoadsNotFinishing
        exp_alerts:
          - exp_labels: {job: sick, cache: rows, severity: critical}
            exp_annotations: {summary: "12 load(s) of cache rows have been running far longer than usual."}
      - eval_time: 10m
        alertname: SeawallLoadsFailing
        exp_alerts:
          - exp_labels: {job: sick, cache: rows, severity: warning}
            exp_annotations: {summary: "60% of the loads of cache rows throw."}
      - eval_time: 10m
        alertname: SeawallLoadsQueued
        exp_alerts:
          - exp_labels: {job: sick, severity: warning}
            exp_annotations: {summary: "7 loads of sick wait at a gate."}
      - eval_time: 10m
        alertname: SeawallValuesNotStored
        exp_alerts:
          - exp_labels: {job: sick, cache: rows, severity: warning}
            exp_annotations: {summary: "Nearly nothing that is loaded for cache rows reaches Redis."}
      - eval_time: 19m
        alertname: SeawallMostReadsMiss
        exp_alerts:
          - exp_labels: {job: sick, severity: info}
            exp_annotations: {summary: "60% of the reads of sick reach the database."}

  - name: faults of change capture
    interval: 1m
    input_series:
      - {series: 'seawall_capture_running{job="sick", instance="a", capture="main"}', values: "0x20"}
      - {series: 'seawall_capture_running{job="well", instance="a", capture="main"}', values: "1x20"}
      - {series: 'seawall_capture_running{job="well", instance="b", capture="main"}', values: "0x20"}
      - {series: 'seawall_capture_lag_seconds{job="sick", instance="a", capture="main"}', values: "90x20"}
      - {series: 'seawall_capture_lag_seconds{job="well", instance="a", capture="main"}', values: "59x20"}
      - {series: 'seawall_capture_problem{job="sick", instance="a", capture="main"}', values: "1x20"}
      - {series: 'seawall_capture_problem{job="well", instance="a", capture="main"}', values: "0x7 1x13"}
    alert_rule_test:
      - eval_time: 10m
        alertname: SeawallCaptureNotRunning
        exp_alerts:
          - exp_labels: {job: sick, capture: main, severity: critical}
            exp_annotations: {summary: "No node of sick reads the database's log for capture main."}
      - eval_time: 10m
        alertname: SeawallCaptureBehind
        exp_alerts:
          - exp_labels: {job: sick, capture: main, severity: critical}
            exp_annotations: {summary: "Capture main is 1m 30s behind the database."}
      - eval_time: 10m
        alertname: SeawallCaptureProblem
        exp_alerts:
          - exp_labels: {job: sick, capture: main, severity: warning}
            exp_annotations: {summary: "Capture main reports a problem. The log says which."}

  - name: a surge of misses is news, unless it is usual or the kill switch is its cause
    interval: 1m
    input_series:
      - {series: 'seawall_reads_total{job="sick", cache="rows", tier="local"}', values: "0+900x90 81400+400x70"}
      - {series: 'seawall_reads_total{job="sick", cache="rows", tier="miss"}', values: "0+100x90 9600+600x70"}
      - {series: 'seawall_reads_total{job="well", cache="rows", tier="local"}', values: "0+400x160"}
      - {series: 'seawall_reads_total{job="well", cache="rows", tier="miss"}', values: "0+600x160"}
      - {series: 'seawall_reads_total{job="off", cache="rows", tier="local"}', values: "0+900x90 81000x70"}
      - {series: 'seawall_reads_total{job="off", cache="rows", tier="miss"}', values: "0+100x90 10000+1000x70"}
      - {series: 'seawall_mode{job="off", cache="rows", mode="bypass"}', values: "0x90 1x70"}
      - {series: 'seawall_mode{job="sick", cache="rows", mode="normal"}', values: "1x160"}
    alert_rule_test:
      - eval_time: 110m
        alertname: SeawallMissesSurged
        exp_alerts:
          - exp_labels: {job: sick, cache: rows, severity: warning}
            exp_annotations: {summary: "Cache rows misses 60% of its reads, far more than an hour ago."}
      - {eval_time: 110m, alertname: SeawallKillSwitchLeftOn, exp_alerts: []}
      - eval_time: 155m
        alertname: SeawallKillSwitchLeftOn
        exp_alerts:
          - exp_labels: {job: "off", cache: rows, mode: bypass, severity: info}
            exp_annotations: {summary: "Cache rows has been in bypass for an hour."}
