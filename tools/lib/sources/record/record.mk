# SPDX-License-Identifier: GPL-2.0
$(O)/obj/tools/lib/sources/record/checksum.o: EXTRA_CFLAGS += -O3
