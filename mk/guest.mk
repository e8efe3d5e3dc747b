# SPDX-License-Identifier: GPL-2.0
# The targets that run things. Each builds in a second make, which sees what `deps` installed.

MODULE_FLAGS := $(if $(NO_TASK_WORK),-n)
GUEST_FLAGS := $(if $(CPUS),-c $(CPUS)) $(if $(MEMORY),-m $(MEMORY)) $(if $(TIMEOUT),-t $(TIMEOUT)) \
	$(if $(NO_MODULE),-x) $(if $(ICOUNT),-i) $(if $(PARALLEL),-p) \
	$(if $(PREEMPT),-a preempt=$(PREEMPT)) $(if $(APPEND),-a '$(APPEND)')

# CMD reaches the guest's shell as it was typed.
unexport CMD
export GUEST_CMD := $(value CMD)
export SYSTRACE_BUILD := $(abspath $(O))

UNIT_TESTS := $(call tests_in,selftests/unit)
KSELFTESTS := $(call tests_in,$(KSELFTEST_SUITES))
REAL_TESTS := $(call tests_in,$(REAL_SUITES))
SAMPLE_TESTS := $(foreach t,$(REAL_TESTS),$(if $(filter sample%,$(notdir $(t))),$(t)))
APP_TESTS := $(strip $(call tests_in,selftests/apps) $(SAMPLE_TESTS))
STRESS_TESTS := $(call tests_in,selftests/stress)
# These leave a guest unfit for anything else, even a scan for leaks.
LAST_TESTS := $(call tests_in,selftests/last)

jobs = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))
# NEEDS.SCRIPT lists what must be built for a test in shell.
build = +@$(MAKE) $(jobs) tools workloads $(filter $(O)/%,$(1)) $(foreach t,$(1),$(NEEDS.$(t)))
guest = selftests/vm/guest -k $(or $(KERNEL),6.12) $(MODULE_FLAGS) $(GUEST_FLAGS)
# Each argument is a place to run in, followed by its tests.
matrix = @selftests/vm/matrix $(GUEST_FLAGS) --
variant = $(if $(NO_TASK_WORK),+no-task-work)
place = $(or $(KERNEL),$(1))$(variant)
DEBUG_PLACE := debug-$(or $(patsubst debug-%,%,$(filter-out debug,$(KERNEL))),6.12)$(variant)
# A list that is given twice is shared out between two guests.
in_two_guests = '$(1)' $(if $(word 3,$(1)),'$(1)')

stress_tests = $(filter $(addprefix %/stress/,$(1)),$(STRESS_TESTS))
MANY_CPUS_TESTS := $(call stress_tests,many_cpus.sh)
TWO_CPUS_TESTS := $(filter-out $(MANY_CPUS_TESTS),$(STRESS_TESTS))
# $(call special_stress,PLACE,CPUS): the stress runs that need another kind of guest
special_stress = '$(1)+$(2)-cpus $(MANY_CPUS_TESTS)' '$(1)+parallel $(call stress_tests,parallel)'
# A stress run starts this one.
IOCTLS := $(O)/selftests/module/ioctls

.PHONY: guest run test unit stress test-real test-debug bench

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
MORE_TESTS := $(if $(TESTS),$(APP_TESTS) $(STRESS_TESTS)) $(if $(filter debug%,$(KERNEL)),,$(LAST_TESTS))
test:
	@scripts/deps build guest test
	$(call build,$(KSELFTESTS) $(MORE_TESTS) $(IOCTLS))
	$(matrix) '$(call place,6.12) $(KSELFTESTS) $(MORE_TESTS)'
else
MORE_PLACES := 6.12+no-task-work 6.12-rt 6.12-rt+no-task-work 6.1+preempt 6.1+no-task-work
test:
	@scripts/deps build guest test
	$(call build,$(UNIT_TESTS) $(KSELFTESTS) $(APP_TESTS) $(LAST_TESTS))
	$(matrix) '6.12 $(KSELFTESTS) $(APP_TESTS) $(LAST_TESTS)' \
		$(foreach p,$(MORE_PLACES),'$(p) $(KSELFTESTS) $(LAST_TESTS)') 'host $(UNIT_TESTS)'
endif

stress:
	@scripts/deps build guest test
	$(call build,$(STRESS_TESTS) $(IOCTLS))
	$(matrix) $(call in_two_guests,$(call place,6.12) $(TWO_CPUS_TESTS)) \
		'$(call place,6.1)+preempt $(call stress_tests,address_space.sh monopoly.sh)' \
		$(call special_stress,$(call place,6.12),32)

test-real:
	@scripts/deps build guest test real
	$(call build,$(REAL_TESTS))
	$(matrix) $(call in_two_guests,$(call place,6.12) $(REAL_TESTS))

# The long programs come first, so that both guests end at about the same time. The ticks of 32 CPUs
# with KASAN and lockdep can take all of the one host thread that emulates them, so that they never boot.
test-debug:
	@scripts/deps build guest test debug
	$(call build,$(KSELFTESTS) $(STRESS_TESTS) $(IOCTLS))
	$(matrix) $(call in_two_guests,$(DEBUG_PLACE) $(TWO_CPUS_TESTS) $(KSELFTESTS)) \
		$(call special_stress,$(DEBUG_PLACE),8)

bench:
	@scripts/deps build guest test bench
	$(call build)
	+@selftests/bench/run
