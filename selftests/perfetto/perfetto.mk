# SPDX-License-Identifier: GPL-2.0
.PHONY: test-perfetto
test-perfetto:
	$(call build)
	@PATH=$(abspath $(O))/bin:$$PATH SYSTRACE_BUILD=$(abspath $(O)) selftests/perfetto/run '$(PERFETTO_UI)'
