# SPDX-License-Identifier: GPL-2.0
obj-m := systrace.o

systrace-y := $(addprefix kmod/, main.o hooks.o \
	$(addprefix base/, clock.o hash.o limits.o pool.o tally.o task_work.o user.o work.o) \
	$(addprefix watch/, adopt.o config.o defer.o lifecycle.o machine.o reap.o scope.o \
		task.o thread.o totals.o watch.o) \
	$(addprefix time/, classify.o marks.o sched.o wait.o waker.o) \
	$(addprefix io/, aio.o calls.o file.o name.o note.o nr.o pages.o row.o socket.o \
		syscall.o transfer.o uring.o) \
	$(addprefix stream/, call.o capture.o hold.o maps.o paths.o pending.o process.o ring.o \
		ring_pages.o stack.o stream.o) \
	$(addprefix read/, buffer.o cursor.o debugfs.o device.o file_tables.o record.o \
		series.o snapshot.o thread_tables.o))

ccflags-y := -I$(src)/kmod -I$(obj)
ccflags-y += -DSYSTRACE_VERSION='"$(shell cat $(src)/VERSION)"'
ccflags-y += -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'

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
$(obj)/kmod/io/nr.o: $(obj)/syscall_names.inc
targets += syscall_names.inc
clean-files += syscall_names.inc
