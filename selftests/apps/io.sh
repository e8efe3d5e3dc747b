#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# `systrace io` and `systrace syscalls` on real programs, against their own counts and strace's.
# shellcheck disable=SC2016 # the dollars in single quotes are jq's
# shellcheck source=selftests/lib/testlib.sh
. "$(dirname "$0")/../lib/testlib.sh"
require_programs fio jq redis-benchmark redis-check-rdb sqlite3 strace tar
module_load watch=none
cd "$scratch" || exit 1

prelude='def sum(rows; key): [rows | .[key]] | add // 0;
	def file($leaf): .files[] | select(.name == "\($here)/\($leaf)");'

# check_report NAME FILE FILTER [JQ OPTIONS...]
check_report() {
	check_json "$1" "$2" "$prelude .lost == 0 and ($3)" --arg here "$scratch" "${@:4}"
}

engines=(sync libaio io_uring)
jobs=()
for engine in "${engines[@]}"; do
	head -c 2M /dev/zero >"$engine.dat"
	jobs+=("--name=$engine" "--ioengine=$engine" "--filename=$engine.dat")
done
systrace io --json -o fio.report fio --output-format=json --output=fio.json --thread --rw=randrw \
	--bsrange=4k-32k --size=2M --direct=1 --iodepth=4 "${jobs[@]}" >/dev/null 2>&1
sed -i '/^note:/d' fio.json
for engine in "${engines[@]}"; do
	check_report "fio's $engine engine agrees on bytes and requests" fio.report '
		($fio[0].jobs[] | select(.jobname == $engine)) as $job |
		$job.read.io_bytes > 0 and $job.write.io_bytes > 0 and
		(file($engine + ".dat") | [.read_bytes, .write_bytes, .reads, .writes]) ==
			[$job.read.io_bytes, $job.write.io_bytes, $job.read.total_ios, $job.write.total_ios]' \
		--slurpfile fio fio.json --arg engine "$engine"
done

# strace -y names each descriptor, so its log has the truth for each file.
sql='create table t(x);'
for i in {1..12}; do sql+="insert into t values ($i);"; done
strace -qqy -s0 -e trace=pwrite64,fsync,fdatasync -o sqlite.strace sqlite3 rows.db "$sql"
rm rows.db
systrace io --json -o sqlite.report sqlite3 rows.db "$sql"
check_report "sqlite3's writes and syncs are on the files that strace names" sqlite.report '
	def lines($call; $leaf): $log | split("\n")[] | select(test($call) and contains("/\($leaf)>"));
	. as $report | all("rows.db", "rows.db-journal"; . as $leaf | $report | file($leaf) |
		.syncs >= 13 and .syncs == ([lines("^f(data)?sync"; $leaf)] | length) and
		.write_bytes == ([lines("^pwrite"; $leaf) | split("= ")[-1] | tonumber] | add))' \
	--rawfile log sqlite.strace

# This binary acts as the server when it is called redis-server. Debian's package of that name
# would add only this link, and a service.
ln -s "$(command -v redis-check-rdb)" redis-server
port=16379
systrace io --json -o redis.report ./redis-server --bind 127.0.0.1 --port $port --save '' >redis.log 2>&1 &
server=$!
wait_until grep -q 'Ready to accept' redis.log
redis-benchmark -h 127.0.0.1 -p $port -t set,get -n 300 -c 4 -d 100 -q >/dev/null
# Redis's counts include the INFO request, but not its reply or the SHUTDOWN.
exec {redis}<>/dev/tcp/127.0.0.1/$port
printf 'INFO stats\r\n' >&$redis
read -r -u $redis header
length=${header//[^0-9]/}
read -r -u $redis -N $((length + 2)) info
printf 'SHUTDOWN\r\n' >&$redis
wait $server
[[ $info =~ total_net_input_bytes:([0-9]+).*total_net_output_bytes:([0-9]+) ]] || die "redis said: $info"
check_report "redis agrees on the bytes to and from its clients" redis.report '
	[.files[] | select(.name | startswith("tcp:127.0.0.1:\($port)->127.0.0.1:"))] as $peers |
	($peers | length) >= 8 and $in > 30000 and
	sum($peers[]; "read_bytes") == $in and sum($peers[]; "write_bytes") == $out and
	sum(.processes[]; "net_read_bytes") == $in' --arg port $port \
	--argjson in $((BASH_REMATCH[1] + 10)) --argjson out $((BASH_REMATCH[2] + ${#header} + length + 3))

mkdir tree
for i in {1..20}; do printf "%$((i * 1001))s" '' >"tree/$i"; done
systrace io --json -o copy.report sh -c 'cp -r tree copy && tar cf copy.tar copy'
check_report 'cp and tar move the sizes of their files' copy.report '
	. as $report | file("copy.tar").write_bytes == $size and all(range(1; 21); . as $i | $report |
		[file("tree/\($i)").read_bytes,
		 (file("copy/\($i)") | select(.comm == "cp").write_bytes, select(.comm == "tar").read_bytes)] ==
		[range(3) | $i * 1001])' --argjson size "$(stat -c %s copy.tar)"

# check_counts NAME COMMAND...: each run starts without ./made. strace -c leaves out exit_group.
check_counts() {
	rm -rf made
	strace -fc -U name,calls,errors -o counts.strace "${@:2}"
	rm -rf made
	systrace syscalls --json -o counts.report "${@:2}"
	check_report "$1's calls and errors are those of strace -c" counts.report '
		($log | split("\n")[2:-3] | map([splits(" +") | select(. != "")] |
			[.[0], (.[1], .[2] // 0 | tonumber)]) | sort) as $truth |
		([.syscalls[] | select(.name != "exit_group") | [.name, .calls, .errors]] | sort) as $seen |
		if ($truth | length) > 10 and $truth == $seen then true
		else error("strace: \($truth - $seen), systrace: \($seen - $truth)") end' \
		--rawfile log counts.strace
}
check_counts cp cp -r tree made
check_counts tar tar cf made tree
check_counts sqlite3 sqlite3 made "$sql"
finish
