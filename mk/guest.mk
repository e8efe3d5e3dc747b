# SPDX-License-Identifier: GPL-2.0
# The targets that run things. Each builds in a second make, which sees what `deps` installed.

MODULE_FLAGS := $(if $(NO_TASK_WORK),-n)
GUEST_FLAGS := $(if $(CPUS),-c $(CPUS)) $(if $(MEMORY),-m $(MEMORY)) $(if $(TIMEOUT),-t $(TIMEOUT)) \
	$(if $(NO_MODULE),-x) $(if $(ICOUNT),-i) $(if $(PARALLEL),-p) $(if $(APPEND),-a '$(APPEND)')

# CMD reaches the guest's shell as it was typed.
unexport CMD
export GUEST_CMD := $(value CMD)
export SYSTRACE_BUILD := $(abspath $(O))

UNIT_TESTS := $(call tests_in,selftests/unit)
KSELFTESTS := $(call tests_in,selftests)
APP_TESTS := $(call tests_in,selftests/apps)
STRESS_TESTS := $(call tests_in,selftests/stress)
# These leave a guest unfit for anything else, even a scan for leaks.
LAST_TESTS := $(call tests_in,selftests/last)

jobs = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))
build = +@$(MAKE) $(jobs) tools workloads $(filter $(O)/%,$(1))
guest = selftests/vm/guest -k $(or $(KERNEL),6.12) $(MODULE_FLAGS) $(GUEST_FLAGS)
# Each argument is a place to run in, followed by its tests.
matrix = @selftests/vm/matrix $(GUEST_FLAGS) --
place = $(or $(KERNEL),$(1))$(if $(NO_TASK_WORK),-no-task-work)
# Once more, with each CPU emulated by a thread of its own.
PARALLEL_TEST := $(filter %/stress/parallel,$(STRESS_TESTS))
in_parallel = @selftests/vm/matrix $(GUEST_FLAGS) -p -- '$(call place,$(1)) $(PARALLEL_TEST)'

.PHONY: guest run test unit stress test-debug bench

guest:
	$(call build,$(KSELFTESTS))
	@$(guest) $(if $(SCRIPT),-f '$(SCRIPT)',-- "$$GUEST_CMD")

run:
	@scripts/deps build guest
	+@$(MAKE) $(jobs) tools
	@$(guest) -- "selftests/vm/demo $$(printf %s "$$GUEST_CMD" | base64 -w0)"

unit:
	$(call build,$(UNIT_TESTS))
	$(matrix) 'host $(UNIT_TESTS)'

ifneq ($(KERNEL)$(NO_TASK_WORK),)
MORE_TESTS := $(if $(TESTS),$(APP_TESTS) $(STRESS_TESTS)) $(if $(filter debug,$(KERNEL)),,$(LAST_TESTS))
test:
	@scripts/deps build guest test
	$(call build,$(KSELFTESTS) $(MORE_TESTS) $(O)/selftests/ioctls)
	$(matrix) '$(call place,6.12) $(KSELFTESTS) $(MORE_TESTS)'
else
test:
	@scripts/deps build guest test
	$(call build,$(UNIT_TESTS) $(KSELFTESTS) $(APP_TESTS) $(LAST_TESTS))
	$(matrix) 'host $(UNIT_TESTS)' '6.12 $(KSELFTESTS) $(APP_TESTS) $(LAST_TESTS)' \
		$(foreach k,6.12-rt 6.1 6.12-no-task-work 6.1-no-task-work,'$(k) $(KSELFTESTS) $(LAST_TESTS)')
endif

stress:
	@scripts/deps build guest test
	$(call build,$(STRESS_TESTS) $(O)/selftests/ioctls)
	$(matrix) '$(call place,6.12) $(STRESS_TESTS)'
	$(if $(PARALLEL_TEST),$(call in_parallel,6.12))

test-debug:
	@scripts/deps build guest test debug
	$(call build,$(KSELFTESTS) $(STRESS_TESTS))
	$(matrix) '$(call place,debug) $(KSELFTESTS)' '$(call place,debug) $(STRESS_TESTS)'
	$(if $(PARALLEL_TEST),$(call in_parallel,debug))

bench:
	@scripts/deps build guest test bench
	$(call build)
	+@selftests/bench/run
