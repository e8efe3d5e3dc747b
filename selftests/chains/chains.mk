# SPDX-License-Identifier: GPL-2.0
# A program and a plug-in for the tests of stacks, built as Debian builds: dynamic, optimised, and
# without frame pointers. The stripped plug-in has its symbols in a separate file.

CHAINS := $(O)/selftests/chains
CHAIN_FLAGS := -D_GNU_SOURCE -O2 -g -fomit-frame-pointer -fno-optimize-sibling-calls
CHAIN_OBJCOPY = $(shell $(CC) -print-prog-name=objcopy)

workloads: $(CHAINS)/caller $(CHAINS)/plugin.so $(CHAINS)/stripped.so $(CHAINS)/arm64.so

$(CHAINS)/caller: selftests/chains/caller.c
	$(call show,CC)
	$(Q)$(CC) $(CHAIN_FLAGS) -o $@ $<

$(CHAINS)/plugin.so: selftests/chains/plugin.c
	$(call show,CC)
	$(Q)$(CC) $(CHAIN_FLAGS) -shared -fPIC -o $@ $<

$(CHAINS)/arm64.whole: selftests/chains/arm64.S
	$(call show,CC)
	$(Q)$(CC) -shared -nostdlib -Wl,--build-id,-z,noexecstack,--section-start=.text=0x1000 -o $@ $<

$(CHAINS)/stripped.so: $(CHAINS)/plugin.so
$(CHAINS)/arm64.so: $(CHAINS)/arm64.whole
$(CHAINS)/stripped.so $(CHAINS)/arm64.so:
	$(call show,STRIP)
	$(Q)$(CHAIN_OBJCOPY) --only-keep-debug $< $@.debug
	$(Q)$(CHAIN_OBJCOPY) --strip-all --add-gnu-debuglink=$@.debug $< $@
