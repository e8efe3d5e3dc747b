# SPDX-License-Identifier: GPL-2.0
.PHONY: test-prometheus
test-prometheus:
	@scripts/deps build guest test
	$(call build)
	@selftests/prometheus/run $(guest)
