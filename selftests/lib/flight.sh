# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154,SC2034
# For the tests of the flight recorder. Source it after testlib.sh or storm.sh.

# recorder_start FOLDER ARGUMENT...: sets $recorder, and returns when it watches. Its messages go to FOLDER.log.
recorder_start() {
	wait_until stat_is watches 0
	systrace record -o "$1" "${@:2}" 2>"${1##*/}.log" &
	recorder=$! recorder_log=${1##*/}.log
	wait_until stat_is watches 1
}

# recorder_stop: sets $status
recorder_stop() {
	kill "$recorder"
	wait "$recorder"
	status=$?
}

has_said() { [[ $(<"$recorder_log") =~ $1 ]]; }

# has_settled COUNT: so many saves have been written or lost. Sets $save to the last that was written.
has_settled() {
	local line count=0

	while read -r line; do
		[[ ! $line =~ ^systrace:\ saved\ (.*) ]] || save=${BASH_REMATCH[1]}
		[[ ! $line =~ ^systrace:\ (saved|warning:\ a\ save\ is\ lost) ]] || ((++count))
	done <"$recorder_log"
	((count >= $1))
}

# ask_for_save NUMBER: returns when it has settled
ask_for_save() {
	kill -USR2 "$recorder"
	wait_until has_settled "$1"
}

# files_in FOLDER: counts the hidden ones too
files_in() {
	local files

	shopt -s nullglob dotglob
	files=("$1"/*)
	shopt -u nullglob dotglob
	echo ${#files[@]}
}
