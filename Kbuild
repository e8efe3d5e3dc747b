# SPDX-License-Identifier: GPL-2.0
obj-m := systrace.o

systrace-y := $(patsubst $(src)/%.c,%.o,$(sort $(wildcard $(src)/kmod/*.c $(src)/kmod/*/*.c)))

ccflags-y := -I$(src)/kmod -I$(obj)
ccflags-y += -DSYSTRACE_VERSION='"$(shell cat $(src)/VERSION)"'
ccflags-y += -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'
# A switch that has no default must handle a new value of its enum.
ccflags-y += -Werror=switch

exported = $(shell grep -sw $(1) $(objtree)/Module.symvers)

# Debian exports task_work_add and mainline does not. NO_TASK_WORK=1 does without it anyway.
ifeq ($(filter-out 0,$(NO_TASK_WORK)),)
ccflags-y += $(if $(call exported,task_work_add),-DST_HAVE_TASK_WORK)
endif

# For compat.h.
ccflags-y += $(if $(call exported,ktime_get_snapshot_id),-DST_HAVE_SNAPSHOT_ID)
ccflags-y += $(shell grep -qs 'long nr_reclaimed, struct mem_cgroup' \
	$(srctree)/include/trace/events/vmscan.h && echo -DST_HAVE_RECLAIM_MEMCG)

# The kernel's syscall names, as lines of ST_NATIVE(read) and ST_COMPAT(read).
quiet_cmd_syscall_names = GEN     $@
      cmd_syscall_names = echo '$(pound)include <asm/unistd.h>' | \
	$(CC) $(NOSTDINC_FLAGS) $(LINUXINCLUDE) -D__KERNEL__ -E -dM -x c - | \
	sed -nE -e '/__NR_(x32_|compat|(ia32_)?syscalls|(ia32_)?syscall_max|arch_specific)/d' \
		-e 's/^.define __NR_ia32_(\w+) .*/ST_COMPAT(\1)/p' \
		-e 's/^.define __NR_(\w+) .*/ST_NATIVE(\1)/p' | sort >$@

$(obj)/syscall_names.inc: FORCE
	$(call if_changed,syscall_names)
$(obj)/kmod/peek/nr.o: $(obj)/syscall_names.inc
targets += syscall_names.inc
clean-files += syscall_names.inc
