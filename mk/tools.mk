# SPDX-License-Identifier: GPL-2.0
# The library (tools/lib), the program (tools/cli) and the examples. Sources are found by wildcard.

ALIASES := schedtime upt-trace upt-tool
SOVERSION := 1

PROTOS := $(call find,tools,*.proto)
PROTO_SOURCES := $(patsubst %.proto,$(O)/gen/%.pb-c.c,$(notdir $(PROTOS)))
IPT_SOURCES := $(if $(HAVE_LIBIPT),$(call find,tools/lib/ipt,*.c))
LIB_SOURCES := $(filter-out tools/lib/ipt/%,$(call find,tools/lib,*.c)) $(PROTO_SOURCES)
CLI_SOURCES := $(call find,tools/cli,*.c)
EXAMPLE_SOURCES := $(wildcard tools/examples/*.c)
TOOL_SOURCES := $(LIB_SOURCES) $(IPT_SOURCES) $(CLI_SOURCES)

LIBRARIES := systrace $(if $(IPT_SOURCES),systrace-ipt)
ARCHIVES := $(if $(IPT_SOURCES),$(O)/lib/libsystrace-ipt.a) $(O)/lib/libsystrace.a
SHARED := $(LIBRARIES:%=$(O)/lib/lib%.so)
TOOL_PROGRAMS := $(addprefix $(O)/bin/,systrace $(ALIASES))
EXAMPLES := $(EXAMPLE_SOURCES:tools/%.c=$(O)/%)

GENERATED += $(PROTO_SOURCES)
OBJECTS += $(call objects,$(TOOL_SOURCES) $(EXAMPLE_SOURCES))

.PHONY: tools
tools: $(TOOL_PROGRAMS) $(ARCHIVES) $(SHARED) $(EXAMPLES)
	@:

vpath %.proto $(sort $(dir $(PROTOS)))
$(O)/gen/%.pb-c.c $(O)/gen/%.pb-c.h: %.proto
	$(call show,PROTOC)
	$(Q)protoc-c --proto_path=$(<D) --c_out=$(@D) $<

# Changes when a source is added or removed, so that no stale object stays linked.
$(O)/sources: FORCE
	@mkdir -p $(@D) && echo $(TOOL_SOURCES) | cmp -s - $@ || echo $(TOOL_SOURCES) >$@

$(O)/obj/$(O)/gen/%.o: ST_PIC := -fPIC
$(O)/obj/tools/lib/%.o: ST_PIC := -fPIC -fno-semantic-interposition
ST_CFLAGS += $(ST_PIC)

$(O)/lib/libsystrace.a: $(call objects,$(LIB_SOURCES)) $(O)/sources
	$(archive)

$(O)/lib/libsystrace-ipt.a: $(call objects,$(IPT_SOURCES)) $(O)/sources
	$(archive)

$(O)/lib/libsystrace.so.$(SOVERSION): $(call objects,$(LIB_SOURCES)) tools/lib/libsystrace.map
$(O)/lib/libsystrace-ipt.so.$(SOVERSION): $(call objects,$(IPT_SOURCES)) $(O)/lib/libsystrace.a \
	$(wildcard tools/lib/ipt/*.map)
$(SHARED:=.$(SOVERSION)): private ST_LDFLAGS += -shared -Wl,-soname,$(@F),-z,defs,--exclude-libs,ALL \
	$(addprefix -Xlinker --version-script=,$(filter %.map,$^))
$(SHARED:=.$(SOVERSION)): $(O)/sources
	$(link)

$(SHARED): %: %.$(SOVERSION)
	$(Q)ln -sf $(<F) $@

$(O)/bin/systrace: $(call objects,$(CLI_SOURCES)) $(ARCHIVES)
	$(link)

$(ALIASES:%=$(O)/bin/%): | $(O)/bin/systrace
	$(Q)ln -sf systrace $@

# Examples use the shared libraries, so they can reach only what is public.
$(EXAMPLES): private LIBS := -L$(O)/lib $(LIBRARIES:%=-l%) -Wl,-rpath,'$$ORIGIN/../lib' $(if $(HAVE_LIBIPT),-lipt)
$(EXAMPLES): $(O)/examples/%: $(O)/obj/tools/examples/%.o $(SHARED)
	$(link)
