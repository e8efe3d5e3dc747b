# SPDX-License-Identifier: GPL-2.0
# C from the tables of syscalls, constants and structs.

CALLS := tools/lib/calls
GENERATED += $(addprefix $(O)/gen/,call_kinds.h call_rows.h constant_sets.h constant_values.h shape_names.h shape_rows.h)

$(O)/gen/call_kinds.h $(O)/gen/call_rows.h: $(O)/gen/call_%.h: $(CALLS)/calls.awk $(CALLS)/calls.tbl
	$(call show,GEN)
	$(Q)awk -v part=$* -f $^ >$@

$(O)/gen/constant_sets.h: $(CALLS)/gen-constants $(CALLS)/constants.tbl
	$(call show,GEN)
	$(Q)$^ >$@

$(O)/gen/constant_values.h: $(CALLS)/gen-constants $(CALLS)/constants.tbl
	$(call show,GEN)
	$(Q)$^ $(CC) >$@

$(O)/gen/shape_names.h $(O)/gen/shape_rows.h: $(O)/gen/shape_%.h: $(CALLS)/structs.tbl $(CALLS)/calls.tbl \
		$(O)/gen/constant_values.h $(wildcard $(CALLS)/*.py)
	$(call show,GEN)
	$(Q)python3 -B $(CALLS)/gen_shapes.py $* $(filter-out %.py,$^) >$@
