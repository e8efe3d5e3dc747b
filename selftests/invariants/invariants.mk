# SPDX-License-Identifier: GPL-2.0
# The checker of recordings, and the systrace that keeps a copy of each one for it.

INVARIANTS := $(O)/selftests/invariants
INVARIANT_OBJECTS := $(call objects,$(addprefix selftests/invariants/,run.c totals.c rows.c events.c))
KEEP_WRAPS := st_writer_open st_writer_close st_device_snapshot writev
OBJECTS += $(call objects,$(wildcard selftests/invariants/*.c))

workloads: $(INVARIANTS)/check $(INVARIANTS)/systrace

$(INVARIANT_OBJECTS): EXTRA_CFLAGS += -Iselftests/lib
$(O)/selftests/real/sample_invariants: $(INVARIANT_OBJECTS)

$(INVARIANTS)/check: $(O)/obj/selftests/invariants/check.o $(INVARIANT_OBJECTS) $(O)/selftests/libtest.a $(ARCHIVES)
	$(link)

$(INVARIANTS)/systrace: private ST_LDFLAGS += $(addprefix -Xlinker --wrap=,$(KEEP_WRAPS))
$(INVARIANTS)/systrace: $(call objects,selftests/invariants/keep.c $(CLI_SOURCES)) $(ARCHIVES)
	$(link)
