# SPDX-License-Identifier: GPL-2.0
# What the tests in selftests/real run. It is built on the host, and only for the tests that need it.

RUNTIMES := $(O)/selftests/runtimes
COUNTERS := $(RUNTIMES)/counters
OBJECTS += $(call objects,selftests/runtimes/counters.c)

$(foreach t,$(wildcard selftests/real/*.sh),$(eval NEEDS.$(t) := $(COUNTERS)))
NEEDS.selftests/real/sample_go.sh += $(RUNTIMES)/web
NEEDS.selftests/real/go.sh += $(RUNTIMES)/web
NEEDS.selftests/real/java.sh += $(RUNTIMES)/Pool.class
NEEDS.selftests/real/service_pools.sh += $(RUNTIMES)/Service.class $(RUNTIMES)/service

$(O)/obj/selftests/runtimes/counters.o: EXTRA_CFLAGS += -Iselftests/lib
$(COUNTERS): $(O)/obj/selftests/runtimes/counters.o $(O)/selftests/libtest.a $(ARCHIVES)
	$(link)

$(RUNTIMES)/web $(RUNTIMES)/service: $(RUNTIMES)/%: selftests/runtimes/%.go
	$(call show,GO)
	$(Q)CGO_ENABLED=0 GOCACHE=$(abspath build/go) $(if $(CROSS),GOARCH=$(CROSS)) go build -o $@ $<

$(RUNTIMES)/%.class: selftests/runtimes/%.java
	$(call show,JAVAC)
	$(Q)javac -d $(@D) $<
