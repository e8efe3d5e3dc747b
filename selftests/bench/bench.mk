# SPDX-License-Identifier: GPL-2.0
$(O)/selftests/workloads/tiny: private ST_LDFLAGS += -nostartfiles
$(O)/obj/selftests/workloads/tiny.o: EXTRA_CFLAGS += -fno-stack-protector
