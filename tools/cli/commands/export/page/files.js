// SPDX-License-Identifier: GPL-2.0
// The table of files, summed over the processes that used them, and the list of those processes.

const USUAL_USERS = 7;
const WAIT_COLUMNS = [
	{ key: "blocked_ns", title: "Blocked", format: duration },
	{ key: "idle_ns", title: "Idle", format: duration, minor: data.has_calls },
];
const IO_COLUMNS = !data.has_calls ? [{ key: "waits", title: "Waits", format: count }, ...WAIT_COLUMNS] : [
	{ key: "opens", title: "Opens", format: count, minor: true },
	{ key: "reads", title: "Reads", format: count, minor: true },
	{ key: "read_bytes", title: "Read", format: bytes },
	{ key: "writes", title: "Writes", format: count, minor: true },
	{ key: "write_bytes", title: "Written", format: bytes },
	{ key: "syncs", title: "Syncs", format: count },
	{ key: "errors", title: "Errors", format: count, minor: true },
	{ key: "calls_ns", title: "In calls", format: duration },
	...WAIT_COLUMNS,
];
const FILE_COLUMNS = [
	{ key: "name", title: "Name" }, { key: "type", title: "Type", minor: true },
	{ key: "processes", title: "Processes", format: count }, ...IO_COLUMNS,
];

function fileRow(file) {
	const node = element("div", "file", tailElement("span", file.name),
			     ...FILE_COLUMNS.slice(1).map(column => cell("span", column, file)));

	node.setAttribute("role", "option");
	return node;
}

const fileList = new VirtualList($("file-list"), fileRow, selectFile);
const fileSorter = new Sorter(FILE_COLUMNS, "blocked_ns", listFiles);
let files = [];

// The list opens at the foot of the card in which it was asked for.
function showUsers(file, card) {
	const users = sumBy(file.parts, userOf, part => {
		const row = processRows[part.process];

		return { row, name: row?.label ?? part.comm, pid: row?.id ?? 0, leadsNowhere: !row };
	});

	card.append($("users"));
	$("users").hidden = false;
	$("users-name").textContent = file.name;
	showTable($("users-table"), [
		{ key: "pid", title: "Pid", format: String }, { key: "name", title: "Process", wide: nameElement },
		...card === $("files") ? IO_COLUMNS : [{ key: "waits", title: "Waits", format: count }, ...WAIT_COLUMNS],
	], users, { key: "blocked_ns", limit: USUAL_USERS, open: user => goTo(user.row) });
	$("users").scrollIntoView({ block: "nearest" });
}

function selectFile(file) {
	if (!file)
		return;
	showUsers(file, $("files"));
	fileList.select(file, $("users"));
}

// From a process's row for it.
function goToFile({ parts: [part] }) {
	$("file-search").value = "";
	listFiles();
	selectFile(files.find(file => file.parts.includes(part)));
	$("file-list").focus({ preventScroll: true });
}

function listFiles() {
	const word = $("file-search").value.trim().toLowerCase();
	const matches = file => [`${file.type} ${file.name}`, ...file.parts.filter(part => part.peer).map(part => part.name)]
		.some(text => text.toLowerCase().includes(word));

	$("file-list").scrollTop = 0;
	fileList.setItems(fileSorter.sorted(word ? files.filter(matches) : files));
	$("file-matches").textContent = (word ? `${count(fileList.items.length)} of ` : "") + count(files.length);
}

const filesAmong = parts => sumFiles(parts.filter(file => !file.only_waited_on), !$("connections").checked);

function showFiles() {
	files = filesAmong(data.files);
	$("users").hidden = true;
	listFiles();
}

function startFiles() {
	$("file-head").append(...fileSorter.buttons);
	$("file-search").addEventListener("input", listFiles);
	$("connections-label").hidden = !data.files.some(file => file.peer);
	$("connections").addEventListener("change", showRankings);
	$("file-list").addEventListener("click", event => {
		// The second of two clicks may land on a row that the first has scrolled there.
		if (event.detail < 2 && getSelection().type !== "Range")
			selectFile(fileList.itemAt(event));
	});
}
