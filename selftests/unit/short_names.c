// SPDX-License-Identifier: GPL-2.0
/* The names of pools, and brief command lines. Those of gcc 12 and clang 14 are from their -###, shortened. */
#include "kselftest_harness.h"
#include "testlib.h"
#include "util/containers.h"
#include "util/quote.h"
#include "util/short_names.h"

#define GCC "/usr/lib/gcc/x86_64-linux-gnu/12/"
#define LINK " --build-id --eh-frame-hdr -m elf_x86_64 --hash-style=gnu -dynamic-linker /lib64/ld-linux-x86-64.so.2 " \
	"-pie -o prog " GCC "Scrt1.o " GCC "crti.o -L/usr/lib a.o b.o -lm -lgcc " GCC "crtn.o"

/* A "~" stands for a space within a word. */
static const char *brief(const char *line, size_t width, unsigned int flags)
{
	char *words[64], *rest = t_format("%s", line), *text, *copy;
	size_t count = 0;

	while (rest)
		words[count++] = strsep(&rest, " ");
	for (size_t i = 0; i < count; i++)
		for (char *space; (space = strchr(words[i], '~'));)
			*space = ' ';
	text = st_brief_command(words, count, width, flags);
	copy = t_format("%s", text);
	free(text);
	return copy;
}

TEST(the_source_file_survives)
{
	static const char *const cases[][2] = {
		{ GCC "cc1 -quiet -I inc -imultiarch x86_64-linux-gnu -MMD obj/a.d -MF a.d -MP -MQ obj/a.o -D X=1.c "
		  "-include config.h src/a.c -quiet -dumpdir obj/ -dumpbase a.c.c -dumpbase-ext .c -g -O2 -o /tmp/cc1Ssifu.s",
		  "cc1 ... src/a.c" },
		{ GCC "cc1 -E -lang-asm -quiet -MMD .a.o.d a.S -mtune=generic -fno-directives-only -o -", "cc1 ... a.S" },
		{ GCC "cc1plus -quiet -D_GNU_SOURCE b.cpp -quiet -dumpbase b.cpp -dumpbase-ext .cpp -o /tmp/ccedaRuK.s",
		  "cc1plus ... b.cpp" },
		{ "gcc -O2 -Wall -c -MMD -MP a.c -o a.o", "gcc ... a.c" },
		{ "gcc -O2 -Wall -c -isystem/opt/include /tmp/ccache/my~file.c", "gcc ... '/tmp/ccache/my file.c'" },
		{ "as -I inc --gdwarf-5 --64 -o obj/a.o /var/tmp/cc1Ssifu.s", "as ... -o obj/a.o" },
		{ "as --gdwarf-5 --64 -o entry.o arch/entry.s", "as ... arch/entry.s" },
		{ GCC "collect2 -plugin " GCC "liblto_plugin.so -plugin-opt=-fresolution=/tmp/ccxB33cE.res" LINK,
		  "collect2 ... -o prog" },
		{ "/usr/bin/ld" LINK, "ld ... -o prog" },
		{ "/usr/lib/llvm-14/bin/clang -cc1 -triple x86_64-pc-linux-gnu -emit-obj -main-file-name a.c -resource-dir "
		  "/usr/lib/llvm-14/lib/clang/14.0.6 -dependency-file a.d -MT a.o -O2 -o a.o -x c src/a.c",
		  "clang ... src/a.c" },
		{ "rustc --crate-name app --edition=2021 src/main.rs --crate-type bin --emit=dep-info,link --out-dir "
		  "target/debug/deps --extern log=target/debug/deps/liblog-1f.rlib", "rustc ... src/main.rs" },
		{ "javac -cp lib/a.jar:lib/b.jar -d out src/Main.java", "javac ... src/Main.java" },
		{ "javac -d out -g A.java B.java C.java D.java E.java", "javac ... A.java B.java C.java ..." },
		{ "python3 -u tools/gen.py --from table.csv -o table.h", "python3 ... tools/gen.py" },
		{ "java -Xmx4g -Dlog=a.xml -jar app.jar --port 80", "java ... app.jar" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		EXPECT_STREQ(cases[i][1], brief(cases[i][0], 30, ST_QUOTE_POSIX));
}

TEST(other_lines_stay_whole)
{
	EXPECT_STREQ("gcc -c a.c", brief("/usr/bin/gcc -c a.c", 10, 0));
	EXPECT_STREQ("sleep 0.5 1.5 2.5", brief("sleep 0.5 1.5 2.5", 5, 0));
	EXPECT_STREQ("sh -e -x -c 'cc -c a.c'", brief("sh -e -x -c cc~-c~a.c", 5, 0));
	EXPECT_STREQ("ld -r -s -o", brief("ld -r -s -o", 5, 0));
	EXPECT_STREQ("''", brief("", 0, 0));
}

TEST(a_title_is_bare_only_for_a_caller_that_escapes_it)
{
	EXPECT_STREQ("nginx: worker process", brief("nginx:~worker~process", 5, ST_QUOTE_POSIX));
	EXPECT_STREQ("redis-server *:6379", brief("/usr/bin/redis-server~*:6379", 5, ST_QUOTE_POSIX));
	EXPECT_STREQ("$'a \\x1b'", brief("a~\033", 5, 0));
}

TEST(a_pool_is_a_name_less_its_number)
{
	static const char *const cases[][2] = {
		{ "worker-12", "worker-*" }, { "pool-1-thread-7", "pool-1-thread-*" }, { "main", "main" },
		{ "4711", "4711" }, { "", "" }, { "sixteen-bytes-x1-and-more", "sixteen-bytes-x*" },
	};
	char pool[ST_COMM_LEN + 1];

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		st_pool_name(cases[i][0], pool);
		EXPECT_STREQ(cases[i][1], pool);
	}
}

TEST_HARNESS_MAIN
