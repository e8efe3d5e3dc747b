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
NEEDS.selftests/real/functions.sh += $(addprefix $(RUNTIMES)/,hot hot-cc hot-rs Hot.class)

$(O)/obj/selftests/runtimes/counters.o: EXTRA_CFLAGS += -Iselftests/lib
$(COUNTERS): $(O)/obj/selftests/runtimes/counters.o $(O)/selftests/libtest.a $(ARCHIVES)
	$(link)

$(RUNTIMES)/web $(RUNTIMES)/service $(RUNTIMES)/hot: $(RUNTIMES)/%: selftests/runtimes/%.go
	$(call show,GO)
	$(Q)CGO_ENABLED=0 GOCACHE=$(abspath build/go) $(if $(CROSS),GOARCH=$(CROSS)) go build -o $@ $<

$(RUNTIMES)/%.class: selftests/runtimes/%.java
	$(call show,JAVAC)
	$(Q)javac -d $(@D) $<

$(RUNTIMES)/%-cc: selftests/runtimes/%.cc
	$(call show,CXX)
	$(Q)$(CXX) -O2 -fomit-frame-pointer -fno-optimize-sibling-calls -pthread -o $@ $<

$(RUNTIMES)/%-rs: selftests/runtimes/%.rs
	$(call show,RUSTC)
	$(Q)MAKEFLAGS= rustc --edition 2021 -O -o $@ $<
