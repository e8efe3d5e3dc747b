// SPDX-License-Identifier: GPL-2.0
/* The table of syscalls: against every set of kernel headers here, and the rules made from it. */
#include <glob.h>
#include <sys/syscall.h>

#include "calls/table.h"
#include "kselftest_harness.h"

/* Returns how many calls the header defines, after checking each. */
static int check_header(struct __test_metadata *_metadata, const char *path, enum st_call_abi abi)
{
	/* The generic table has these only for other machines, or under another name. */
	static const char foreign[] = " syscalls arch_specific_syscall sync_file_range2 fstatat ";
	char line[200], name[60], word[64], buf[ST_CALL_NAME_MAX];
	FILE *file = fopen(path, "r");
	int count = 0;

	ASSERT_NE(NULL, file);
	while (fgets(line, sizeof(line), file)) {
		char *end;
		long nr;
		int at;

		if (sscanf(line, "#define __NR%*[3264]_%59s %n", name, &at) != 1 &&
		    sscanf(line, "#define __NR_%59s %n", name, &at) != 1)
			continue;
		nr = strtol(line + at, &end, 10);
		snprintf(word, sizeof(word), " %s ", name);
		if (end == line + at || strstr(foreign, word) ||
		    (abi == ST_CALLS_ARM64 && nr >= 403 && nr <= 423))
			continue;
		EXPECT_STREQ(name, st_call_name(abi, nr, 0, buf))
			TH_LOG("%s has a call that tools/lib/calls/calls.tbl lacks", path);
		count++;
	}
	fclose(file);
	return count;
}

TEST(every_call_in_the_headers_has_a_row)
{
	static const struct {
		const char *pattern;
		enum st_call_abi abi;
	} headers[] = {
		{ "/usr/include/x86*/asm/unistd_64.h", ST_CALLS_X86_64 },
		{ "/usr/include/x86*/asm/unistd_32.h", ST_CALLS_I386 },
		{ "/usr/include/asm-generic/unistd.h", ST_CALLS_ARM64 },
		{ "/usr/src/*/arch/x86/include/generated/uapi/asm/unistd_64.h", ST_CALLS_X86_64 },
		{ "/usr/src/*/arch/x86/include/generated/uapi/asm/unistd_32.h", ST_CALLS_I386 },
		{ "/usr/src/*/include/uapi/asm-generic/unistd.h", ST_CALLS_ARM64 },
	};
	size_t files = 0;

	for (size_t i = 0; i < ARRAY_SIZE(headers); i++) {
		glob_t found = {};

		glob(headers[i].pattern, 0, NULL, &found);
		for (size_t j = 0; j < found.gl_pathc; j++) {
			int count = check_header(_metadata, found.gl_pathv[j], headers[i].abi);

			EXPECT_LT(280, count);
		}
		files += found.gl_pathc;
		globfree(&found);
	}
	EXPECT_LT(0, files);
}

TEST(names)
{
	char name[ST_CALL_NAME_MAX], err[ST_ERRNO_NAME_MAX];

	EXPECT_STREQ("epoll_ctl:MOD", st_call_name(ST_CALLS_X86_64, 233, 3, name));
	EXPECT_STREQ("newfstatat", st_call_name(ST_CALLS_ARM64, 79, 0, name));
	EXPECT_STREQ("syscall_1073741824", st_call_name(ST_CALLS_X86_64, 1 << 30, 0, name));
	EXPECT_STREQ("syscall_3", st_call_name(st_call_abi(EM_AARCH64, true), 3, 0, name));
	EXPECT_STREQ("syscall_-1", st_call_name(ST_CALLS_I386, -1, 0, name));
	EXPECT_EQ(-ENOENT, st_call_number(ST_CALLS_ARM64, "open"));
	EXPECT_STREQ("ERESTART_RESTARTBLOCK", st_errno_name(516, err));
	EXPECT_STREQ("ERRNO_4000", st_errno_name(4000, err));
	for (int i = 1; i <= EHWPOISON; i++)
		if (strerrorname_np(i))
			EXPECT_STREQ(strerrorname_np(i), st_errno_name(i, err));
}

static bool chooses(const char *list, const char *name)
{
	struct st_call_set set = {};
	const char *bad;

	return !st_call_set_add(&set, list, &bad) &&
	       st_call_set_has(&set, ST_CALLS_I386, st_call_number(ST_CALLS_I386, name));
}

TEST(choices)
{
	struct st_call_set set = {};
	const char *list = "read,raed,write", *bad = NULL;

	EXPECT_TRUE(chooses("%file", "renameat2") && chooses("%file", "execve"));
	EXPECT_FALSE(chooses("%file", "read"));
	EXPECT_TRUE(chooses("%net", "socketcall") && chooses("%process", "wait4"));
	EXPECT_TRUE(chooses("%memory", "mmap2") && chooses("%signal", "rt_sigaction"));
	EXPECT_TRUE(chooses("*stat*", "fstatat64"));
	EXPECT_TRUE(chooses("!read,write", "close"));
	EXPECT_FALSE(chooses("!read,write", "write"));
	EXPECT_TRUE(chooses("%file,!open", "openat"));
	EXPECT_FALSE(chooses("%file,!open", "open") || chooses("%file,!open", "close"));
	EXPECT_TRUE(chooses("file", "open") && chooses("OPENAT", "openat") && chooses("read, Write", "write"));
	EXPECT_TRUE(chooses("?open,?openat", "openat") && chooses("%%stat", "fstatat64") && chooses("%%stat", "statx"));
	EXPECT_FALSE(chooses("%%stat", "statfs") || chooses("none", "read") || chooses("file", "read"));
	EXPECT_FALSE(chooses("", "read") || chooses("read,", "read") || chooses("%nothing", "read"));
	EXPECT_EQ(-ENOENT, st_call_set_add(&set, list, &bad));
	EXPECT_EQ(list + 5, bad);
}

TEST(rules_for_a_choice)
{
	struct st_config only = {}, except = {};
	struct st_call_set kcmp = {}, others = {};
	struct st_rule *rules;
	const char *bad;
	int skipped = 0;

	ASSERT_EQ(0, st_call_set_add(&kcmp, "kcmp", &bad));
	rules = st_call_rules(&kcmp, 0, &only);
	EXPECT_EQ(ST_WATCH_ONLY_RULES, only.flags);
	EXPECT_EQ(ST_MACHINE_NATIVE == EM_X86_64 ? 2 : 1, only.rule_count);
	EXPECT_EQ(SYS_kcmp, rules[0].nr);
	free(rules);

	ASSERT_EQ(0, st_call_set_add(&others, "!kcmp", &bad));
	rules = st_call_rules(&others, 0, &except);
	EXPECT_EQ(0, except.flags);
	for (uint32_t i = 0; i < except.rule_count; i++)
		skipped += rules[i].skip;
	EXPECT_EQ(only.rule_count, skipped);
	free(rules);
}

TEST(every_rule_is_within_the_limits_of_the_module)
{
	struct st_config config = {};
	struct st_rule *rules = st_call_rules(NULL, 100000, &config);

	EXPECT_LT(300, config.rule_count);
	for (const struct st_rule *rule = rules; rule < rules + config.rule_count; rule++) {
		unsigned int at_entry = 0, descriptors = __builtin_popcount(rule->fd_args);

		EXPECT_GE(2, descriptors);
		for (const struct st_capture *c = rule->captures; c < rule->captures + ST_CAPTURES; c++) {
			if (!c->kind)
				continue;
			EXPECT_TRUE(c->arg < rule->args && c->max && c->max <= (c->kind == ST_CAPTURE_PIECES ? ST_PIECES_MAX : ST_CAPTURE_MAX));
			EXPECT_TRUE(c->kind != ST_CAPTURE_ARRAY || c->len_arg < rule->args);
			at_entry += c->flags & ST_CAPTURE_AT_ENTRY ? c->max : 0;
		}
		EXPECT_GE(ST_ENTRY_BYTES, at_entry);
	}
	free(rules);
}

TEST_HARNESS_MAIN
