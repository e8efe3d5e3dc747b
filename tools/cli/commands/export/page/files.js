// SPDX-License-Identifier: GPL-2.0
// The table of files, summed over the processes that used them.

const FILE_COLUMNS = [
	["name", "Name"], ["type", "Type"], ["processes", "Processes", count], ["opens", "Opens", count],
	["reads", "Reads", count], ["read_bytes", "Read", bytes], ["writes", "Writes", count],
	["write_bytes", "Written", bytes], ["syncs", "Syncs", count], ["io_ns", "In calls", duration],
	["wait_ns", "Blocked", duration],
];

function sumFiles() {
	const byName = new Map();

	for (const file of data.files) {
		const key = `${file.type} ${file.name}`, total = byName.get(key);

		file.processes = 1;
		if (!total)
			byName.set(key, { ...file, words: key.toLowerCase() });
		else
			for (const [column, , format] of FILE_COLUMNS)
				if (format)
					total[column] += file[column];
	}
	return [...byName.values()];
}

function fileRow(file) {
	return element("div", "file", nameElement("span", file.name), element("span", "muted", file.type),
		       ...FILE_COLUMNS.slice(2).map(([key, , format]) => file[key] ?
			element("span", "number", format(file[key])) : element("span", "number muted", "\u2013")));
}

function startFiles() {
	const files = sumFiles(), list = new VirtualList($("file-list"), fileRow), buttons = {};
	const filter = () => {
		const word = $("file-search").value.trim().toLowerCase();

		list.setItems(files.filter(file => file.words.includes(word)));
		$("file-matches").textContent = (word ? `${count(list.items.length)} of ` : "") + count(files.length);
	};
	// Numbers sort largest first, and text from A.
	const sort = key => {
		files.sort((a, b) => typeof a[key] === "number" ? b[key] - a[key] : (a[key] > b[key]) - (a[key] < b[key]));
		for (const [other, button] of Object.entries(buttons))
			button.classList.toggle("sorted", other === key);
		filter();
	};

	for (const [key, title, format] of FILE_COLUMNS) {
		buttons[key] = element("button", format ? "number" : "", title);
		buttons[key].addEventListener("click", () => sort(key));
		$("file-head").append(buttons[key]);
	}
	$("file-search").addEventListener("input", filter);
	sort(files.some(file => file.io_ns) ? "io_ns" : "wait_ns");
}
