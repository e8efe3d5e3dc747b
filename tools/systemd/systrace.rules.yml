# SPDX-License-Identifier: GPL-2.0
# Example queries over `systrace metrics`, as a Prometheus rule file.
groups:
  - name: systrace
    rules:
      # CPUs in use, by cgroup.
      - record: cgroup:systrace_oncpu_seconds:rate5m
        expr: sum by (instance, cgroup) (rate(systrace_task_seconds_total{bucket="oncpu"}[5m]))

      # Threads stalled on storage at an average moment, by command.
      - record: command:systrace_storage_wait_seconds:rate5m
        expr: sum by (instance, command) (rate(systrace_task_seconds_total{bucket=~"disk|faults"}[5m]))

      # The share of each bucket in a cgroup's time, without the waits that it chose.
      - record: cgroup_bucket:systrace_busy_seconds:ratio_rate5m
        expr: |
          sum by (instance, cgroup, bucket) (rate(systrace_task_seconds_total{bucket!="uwait"}[5m]))
            / ignoring (bucket) group_left
          sum by (instance, cgroup) (rate(systrace_task_seconds_total{bucket!="uwait"}[5m]))

      # Threads held up at an average moment, by cgroup: off the CPU, and not waiting for work.
      - record: cgroup:systrace_held_up_seconds:rate5m
        expr: |
          sum by (instance, cgroup) (rate(systrace_task_seconds_total{bucket!="oncpu"}[5m]))
            - sum by (instance, cgroup) (rate(systrace_idle_seconds_total[5m]))

      # Bytes a second, by command.
      - record: command_direction:systrace_io_bytes:rate5m
        expr: sum by (instance, command, direction) (rate(systrace_io_bytes_total[5m]))

      - alert: SystraceMissesWork
        expr: increase(systrace_lost_total{cause=~"untracked|memory"}[15m]) > 0
        annotations:
          summary: systrace ran out of memory on {{ $labels.instance }}; raise max_memory_mb

      - alert: SystraceMetricsAreStale
        expr: time() - node_textfile_mtime_seconds{file=~".*systrace.prom"} > 300
        annotations:
          summary: systrace-metrics.service has not succeeded on {{ $labels.instance }} for five minutes
