# SPDX-License-Identifier: GPL-2.0
# The kselftests the kernel's way, for a machine that may load the module:
#
#   make && sudo make -C selftests run_tests
#
# `make test` at the top runs the same programs in guests. The rules that compile them are in
# mk/selftests.mk.

TOP := $(abspath ..)
LINUX := $(or $(shell $(TOP)/scripts/kernel-files),$(error the kernel's lib.mk is missing))

OUTPUT := $(TOP)/build/selftests
OVERRIDE_TARGETS := 1
SUITES := module commands harm
TEST_GEN_PROGS := $(basename $(wildcard $(SUITES:=/*.c)))
TEST_PROGS := $(wildcard $(SUITES:=/*.sh))

include $(LINUX)/tools/testing/selftests/lib.mk

export SYSTRACE_TOP := $(TOP)
export SYSTRACE_TEST_THIS_KERNEL := 1
export SYSTRACE_BUILD := $(TOP)/build
export SYSTRACE_WORKLOADS := $(OUTPUT)/workloads
export SYSTRACE_MODULE ?= $(TOP)/systrace.ko
export SYSTRACE_SCRATCH ?= $(TOP)/build/scratch
export PATH := $(TOP)/build/bin:$(PATH)

# The project's runner starts each program at the top of the tree and without the module.
define RUN_TESTS
	mkdir -p $(SYSTRACE_SCRATCH) && cd $(TOP) && SYSTRACE_UNLOAD=1 selftests/vm/run-tests $(abspath $(1))
endef

.PHONY: programs
$(TEST_GEN_PROGS): programs
	@:

programs:
	+@env -u CFLAGS -u CC $(MAKE) -C $(TOP) kselftests
