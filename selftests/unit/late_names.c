// SPDX-License-Identifier: GPL-2.0
/* The readers of perf-PID.map and of the kernel's symbols. */
#include "sampler/late_names.h"

#include "kselftest_harness.h"
#include "testlib.h"

static const char *name_by(int (*read_list)(struct st_late_names *names, FILE *list), const char *text, uint64_t address)
{
	FILE *list = fmemopen((char *)text, strlen(text), "r");
	struct st_late_names names = { 0 };
	const char *symbol;

	t_must(st_array_append(&names, { .address = address }));
	t_must(read_list(&names, list));
	symbol = t_format("%s", names.items[0].symbol ?: "none");
	st_late_names_free(&names);
	fclose(list);
	return symbol;
}

static const char *in_map(const char *text, uint64_t address)
{
	return name_by(st_late_names_read_map, text, address);
}

TEST(a_line_covers_its_size_and_no_more)
{
	const char *map = "1000 20 JS:*add /app/a b.js:3\n0x2000 0x10 int Hot.count()";

	EXPECT_STREQ("none", in_map(map, 0xfff));
	EXPECT_STREQ("JS:*add /app/a b.js:3", in_map(map, 0x101f));
	EXPECT_STREQ("none", in_map(map, 0x1020));
	EXPECT_STREQ("int Hot.count()", in_map(map, 0x2000));
}

TEST(later_code_replaces_earlier)
{
	EXPECT_STREQ("new", in_map("1000 100 old\r\n1010 10 new\r\n", 0x1018));
}

TEST(damaged_lines_are_passed_over)
{
	EXPECT_STREQ("good", in_map("\n1000\nzz 1 a\n1000 10 good\n1000 10\nffffffffffffffff ffffffffffffffff wraps\n", 0x1000));
}

TEST(a_huge_name_is_cut_and_its_rest_is_no_line)
{
	const char *name = in_map(t_format("1000 10 %0*d 10 rest\n", 100000, 1000), 0x1000);

	EXPECT_EQ(ST_SYMBOL_MAX - sizeof("1000 10 "), strlen(name));
	EXPECT_EQ(strlen(name), strspn(name, "0"));
}

TEST(a_kernel_address_has_the_nearest_function_below_it)
{
	const char *list = "3000 T above\n2000 t mine\t[ext4]\n2008 d data\n1000 T below\n";

	EXPECT_STREQ("mine", name_by(st_late_names_read_kernel, list, 0x2010));
	EXPECT_STREQ("none", name_by(st_late_names_read_kernel, "0000 T hidden\n", 0x2010));
}

TEST_HARNESS_MAIN
