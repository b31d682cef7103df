# Prometheus alert rules for Delaywheel's meters.
groups:
  - name: delaywheel
    rules:
      - alert: DelayedMessagesAreLate
        expr: max by (job) (delay_overdue_age_seconds{flow="free"}) > 60
        for: 2m
      - alert: DelayShardsHaveNoOwner
        expr: max by (job) (delay_shards_unowned) > 0
        for: 1m
      - alert: DelayDestinationIsDown
        expr: max by (job) (delay_destinations_down) > 0
        for: 5m
      - alert: DelayedMessagesAreParked
        expr: max by (job) (delay_parked_waiting) > 0
      - alert: DelaySeriesAreBehind
        expr: max by (job) (delay_series_behind) > 0
        for: 10m
      # The second part catches a counter that starts above zero.
      - alert: DelayedMessagesExpire
        expr: increase(delay_expired_total[10m]) > 0 or (delay_expired_total > 0 unless delay_expired_total offset 10m)
      - alert: DelayPacedBacklogIsOld
        expr: max by (job) (delay_overdue_age_seconds{flow="paced"}) > 3600
      - alert: DelayPauseWasForgotten
        expr: max by (job) (delay_overdue_age_seconds{flow="paused"}) > 4 * 3600
      - alert: DelayLatenessIsHigh
        expr: histogram_quantile(0.99, sum by (job, to, le) (rate(delay_lateness_seconds_bucket[5m]))) > 5
        for: 10m
      # NaN is the one value that differs from itself.
      - alert: DelayTablesCannotBeRead
        expr: delay_shards_unowned != delay_shards_unowned
        for: 2m
