#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Two containers of runc on one CPU. The hog has the cgroup and the file that Docker would give it.
# shellcheck disable=SC2016 # for jq and the containers
. "$(dirname "$0")/../lib/testlib.sh"
require_programs runc busybox
[[ ${SYSTRACE_GUEST-} ]] || skip_all "it writes among Docker's files"
. "$(dirname "$0")/../lib/services.sh"

id=$(printf '%064d' 7)
mkdir -p root/bin "/var/lib/docker/containers/$id"
echo '{"Config": {"Env": ["SECRET=1"]}, "Name": "/reindex"}' >"/var/lib/docker/containers/$id/config.v2.json"
cp "$(command -v busybox)" root/bin/
ln -s busybox root/bin/sh

# start NAME CGROUP SCRIPT
start() {
	mkdir -p "$1"
	runc spec -b "$1" 2>/dev/null
	jq --arg root "$scratch/root" --arg cgroup "$2" --arg script "$3" '.root.path = $root | .process.terminal = false |
		.process.args = ["/bin/sh", "-c", $script] | .linux.cgroupsPath = $cgroup | .linux.resources = {cpu: {cpus: "0"}}' \
		"$1/config.json" >config.json && mv config.json "$1/"
	runc run --no-pivot -d -b "$1" "$1" </dev/null >/dev/null 2>runc.log || die "runc failed: $(<runc.log)"
	at_exit "runc delete -f $1 2>/dev/null"
}

start hog "/system.slice/docker-$id.scope" 'while :; do :; done'
start shop /shop 'while :; do i=0; while [ $i -lt 2000 ]; do i=$((i + 1)); done; busybox usleep 20000; done'

first_screen "the hog's container leads" "CONTAINER${first_row}sh +reindex " systrace time --container shop -d 3
first_screen 'in why too' "CONTAINER${first_row}sh +reindex " systrace why --container shop -d 3
first_screen 'each container has a row' "reindex .*shop |shop .*reindex " systrace time --by cgroup -a -d 1
check_fails 'a wrong name gets the right ones' 125 'reindex.*shop|shop.*reindex' systrace time --container shoop -d 1

systrace record -qo restart.st --time-only --container shop &
recorder=$!
wait_until test -s restart.st
runc delete -f shop
start shop /shop 'printf again >/proc/self/comm; while :; do busybox usleep 100000; done'
wait_until pgrep -x again >/dev/null
kill $recorder && wait $recorder
runc delete -f shop
systrace time --json -i restart.st --container shop -o restart
check_json 'a watch follows its container across a restart, and the recording keeps its name' restart \
	'any(.tasks[]; .comm == "again") and any(.tasks[]; .comm == "sh") and all(.tasks[]; .container == "shop")'

module_load
run systrace metrics
check_match 'metrics name it' 'systrace_cgroup_info\{cgroup="[^"]*docker-0*7.scope",container="reindex"\} 1' "$out"
check 'and take nothing else from its file' test "${out/SECRET/}" = "$out"
finish
