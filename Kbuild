# SPDX-License-Identifier: GPL-2.0
obj-m := systrace.o

systrace-y := $(patsubst $(src)/%.c,%.o,$(sort $(wildcard $(src)/kmod/*.c $(src)/kmod/*/*.c)))

ccflags-y := -I$(src)/kmod -I$(obj)
# As the kernel itself is built since 5.18.
ccflags-y += -std=gnu11 -Wno-declaration-after-statement
ccflags-y += -DSYSTRACE_VERSION='"$(shell cat $(src)/VERSION)"'
ccflags-y += -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'
# A switch that has no default must handle a new value of its enum.
ccflags-y += -Werror=switch

exported = $(shell grep -sw $(1) $(objtree)/Module.symvers)

# Debian exports task_work_add and mainline does not. NO_TASK_WORK=1 does without it anyway.
ifeq ($(filter-out 0,$(NO_TASK_WORK)),)
ccflags-y += $(if $(call exported,task_work_add),-DST_HAVE_TASK_WORK)
endif

# Kbuild's "clean" knows no configuration.
needed := MODULES 64BIT TRACEPOINTS HAVE_SYSCALL_TRACEPOINTS BLOCK INET
$(foreach option,$(if $(CONFIG_CC_VERSION_TEXT),$(needed)),$(if $(CONFIG_$(option)),, \
	$(error systrace needs a kernel with CONFIG_$(option)=y)))

# For compat.h.
quiet_cmd_features = GEN     $@
      cmd_features = $(CONFIG_SHELL) $(src)/kmod/find-features $(src)/kmod/features $(srctree)/include >$@

$(obj)/found_features.h: $(src)/kmod/features $(src)/kmod/find-features $(objtree)/include/config/auto.conf FORCE
	$(call if_changed,features)
$(addprefix $(obj)/,$(systrace-y)): $(obj)/found_features.h
targets += found_features.h
clean-files += found_features.h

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
