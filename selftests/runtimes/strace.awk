# SPDX-License-Identifier: GPL-2.0
# Sums the logs of strace -ff -y as JSON: the bytes read and written on sockets and on pipes, and
# the calls by name. Of a call in which its thread was killed, strace cannot tell whether it was made.

/^[a-z0-9_]+\(/ {
	name = substr($0, 1, index($0, "(") - 1)
	calls[name]++
	kind = /^[a-z0-9]+\([0-9]+<socket:/ ? "socket" : /^[a-z0-9]+\([0-9]+<pipe:/ ? "pipe" : ""
	if (/= \?( <unavailable>)?$/ || !/ = /) {
		unfinished[name]++
		unfinished[kind]++
	}
	if (kind == "" || !/ = [0-9]+$/ || /MSG_PEEK/)
		next
	if (name ~ /^(readv?|recvfrom|recvmsg)$/)
		bytes[kind, "read"] += $NF
	else if (name ~ /^(writev?|sendto|sendmsg|sendfile)$/)
		bytes[kind, "write"] += $NF
}

function moved(kind) {
	return sprintf("\"%s\": {\"bytes\": [%.0f, %.0f], \"unfinished\": %d}", kind,
		bytes[kind, "read"], bytes[kind, "write"], unfinished[kind])
}

END {
	printf "{%s, %s, \"calls\": [", moved("socket"), moved("pipe")
	for (name in calls) {
		printf "%s{\"name\": \"%s\", \"least\": %d, \"most\": %d}", comma, name,
			calls[name] - unfinished[name], calls[name]
		comma = ", "
	}
	print "]}"
}
