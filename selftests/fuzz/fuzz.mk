# SPDX-License-Identifier: GPL-2.0
# `make fuzz [FUZZERS=recording] [FUZZ_SECONDS=60]`. The corpus and any failing input are kept
# in build/fuzz/; run build/fuzz/NAME on that input to see the failure again.

FUZZERS ?= recording upt perf names unwind decode
FUZZ_SECONDS ?= 60
FUZZ_SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all
FUZZ_SEEDS_recording := selftests/data/recordings
FUZZ_SEEDS_upt := selftests/data/upt
FUZZ_SEEDS_unwind := $(O)/fuzz/programs

FUZZED_SOURCES := $(LIB_SOURCES) $(wildcard tools/cli/decode/*.c) \
	$(addprefix tools/cli/,base/fail.c base/text.c base/units.c print/json.c) selftests/fuzz/fuzz.c
FUZZ_PROGRAMS := $(FUZZERS:%=$(O)/fuzz/%)
OBJECTS += $(call objects,$(FUZZED_SOURCES) $(FUZZERS:%=selftests/fuzz/%.c),fuzzed)

$(O)/fuzzed/%.o $(FUZZ_PROGRAMS): private CC := clang
$(O)/fuzzed/%.o: private WERROR := -w
$(O)/fuzzed/%.o: private EXTRA_CFLAGS += -O1 $(FUZZ_SANITIZE) -fsanitize=fuzzer-no-link
$(O)/fuzzed/%.o: %.c VERSION
	$(compile)

$(O)/fuzzed/libtools.a: $(call objects,$(FUZZED_SOURCES),fuzzed) $(O)/sources
	$(archive)

$(FUZZ_PROGRAMS): private ST_LDFLAGS += $(FUZZ_SANITIZE) -fsanitize=fuzzer
$(FUZZ_PROGRAMS): $(O)/fuzz/%: $(O)/fuzzed/selftests/fuzz/%.o $(O)/fuzzed/libtools.a
	$(link)

fuzz-unwind: $(O)/fuzz/programs/seed
$(O)/fuzz/programs/seed: selftests/workloads/functions.c
	@mkdir -p $(@D)
	$(CC) -O2 -D_GNU_SOURCE -pthread -o $@ $<

.PHONY: fuzz $(FUZZERS:%=fuzz-%)
fuzz: $(FUZZERS:%=fuzz-%)
$(FUZZERS:%=fuzz-%): fuzz-%: $(O)/fuzz/%
	@mkdir -p $<.corpus
	$< -max_total_time=$(FUZZ_SECONDS) -max_len=65536 -timeout=20 -verbosity=0 -print_final_stats=1 \
		-artifact_prefix=$<- $<.corpus $(FUZZ_SEEDS_$*)
