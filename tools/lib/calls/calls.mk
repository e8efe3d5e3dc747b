# SPDX-License-Identifier: GPL-2.0
# C from the tables of syscalls and constants.

CALLS := tools/lib/calls
GENERATED += $(addprefix $(O)/gen/,call_kinds.h call_rows.h constant_sets.h constant_values.h)

$(O)/gen/call_kinds.h $(O)/gen/call_rows.h: $(O)/gen/call_%.h: $(CALLS)/calls.awk $(CALLS)/calls.tbl
	$(call show,GEN)
	$(Q)awk -v part=$* -f $^ >$@

$(O)/gen/constant_sets.h: $(CALLS)/gen-constants $(CALLS)/constants.tbl
	$(call show,GEN)
	$(Q)$^ >$@

$(O)/gen/constant_values.h: $(CALLS)/gen-constants $(CALLS)/constants.tbl
	$(call show,GEN)
	$(Q)$^ $(CC) >$@
