# SPDX-License-Identifier: GPL-2.0
# The test programs. A test's name is its path under selftests/, less the suffix.

# The folders whose tests run on every kernel.
KSELFTEST_SUITES := selftests/module selftests/commands selftests/harm
REAL_SUITES := selftests/storage selftests/real
SUITES := $(KSELFTEST_SUITES) $(REAL_SUITES) selftests/stress selftests/apps selftests/last
TEST_SOURCES := $(wildcard $(SUITES:=/*.c))
TEST_LIB_SOURCES := $(wildcard selftests/lib/*.c)
UNIT_SOURCES := $(wildcard selftests/unit/*.c)
WORKLOAD_SOURCES := $(filter-out $(if $(IS_X86),,%32.c),$(wildcard selftests/workloads/*.c))
SANITIZED_SOURCES := $(filter-out tools/cli/main.c,$(TOOL_SOURCES))

TEST_PROGRAMS := $(TEST_SOURCES:%.c=$(O)/%)
UNIT_PROGRAMS := $(UNIT_SOURCES:%.c=$(O)/%)
WORKLOADS := $(WORKLOAD_SOURCES:%.c=$(O)/%)

TEST_OBJECTS := $(call objects,$(TEST_SOURCES) $(TEST_LIB_SOURCES)) $(call objects,$(UNIT_SOURCES),sanitized)
OBJECTS += $(TEST_OBJECTS) $(call objects,$(WORKLOAD_SOURCES)) $(call objects,$(SANITIZED_SOURCES),sanitized)

# $(call tests_in,FOLDERS): the programs and scripts there; with TESTS, only those that it names.
test_name = $(basename $(patsubst selftests/%,%,$(1)))
is_wanted = $(if $(TESTS),$(filter $(TESTS) $(TESTS:=/%) $(addprefix %/,$(TESTS)),$(call test_name,$(1))),yes)
tests_in = $(strip $(foreach t,$(sort $(wildcard $(1:=/*.c) $(1:=/*.sh))),$(if $(call is_wanted,$(t)),$(t:%.c=$(O)/%))))

.PHONY: workloads kselftests
workloads: $(WORKLOADS)
	@:
kselftests: tools workloads $(call tests_in,$(KSELFTEST_SUITES))

build/linux: | $(O)/gen/.libraries-found
	@linux=$$(scripts/kernel-files) && ln -sfn "$$linux" $@

# The harness compares whatever types it is given.
TEST_CPPFLAGS := -Iselftests -Iselftests/lib -isystem build/linux/tools/testing/selftests
$(TEST_OBJECTS): private ST_CFLAGS += $(TEST_CPPFLAGS) -Wno-sign-compare
$(TEST_OBJECTS): | build/linux

$(O)/selftests/libtest.a: $(call objects,$(TEST_LIB_SOURCES))
	$(archive)

$(TEST_PROGRAMS) $(UNIT_PROGRAMS): private LIBS += -luring
$(TEST_PROGRAMS): $(O)/%: $(O)/obj/%.o $(call objects,$(TEST_LIB_SOURCES)) $(ARCHIVES)
	$(link)

# Static, because the dynamic loader is slow under emulation and adds calls of its own.
$(WORKLOADS): private ST_LDFLAGS += -static
$(WORKLOADS): private LIBS := -luring -lm
$(filter %32,$(WORKLOADS)): private LIBS := -m32 -nostdlib
$(O)/obj/selftests/workloads/%32.o: EXTRA_CFLAGS += -m32 -ffreestanding -fno-pie -fno-stack-protector
$(WORKLOADS): $(O)/%: $(O)/obj/%.o
	$(link)

SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all

# The plain build reports the warnings; under the sanitizers gcc finds false ones.
$(O)/sanitized/tools/%.o: WERROR := -w
$(O)/sanitized/%.o: EXTRA_CFLAGS += -Og $(SANITIZE)
$(O)/sanitized/%.o: %.c VERSION
	$(compile)

$(O)/sanitized/libtools.a: $(call objects,$(SANITIZED_SOURCES),sanitized) $(O)/sources
	$(archive)

$(UNIT_PROGRAMS): private ST_LDFLAGS += $(SANITIZE)
$(UNIT_PROGRAMS): $(O)/%: $(O)/sanitized/%.o $(O)/selftests/libtest.a $(O)/sanitized/libtools.a
	$(link)
