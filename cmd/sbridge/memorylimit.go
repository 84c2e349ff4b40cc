package main

import (
	"io/fs"
	"math"
	"path"
	"strconv"
	"strings"
)

// memoryLeft returns the most bytes that the process could still be given, from the files
// in which Linux states its limits, or 0 where there are none. It errs on the high side:
// it counts swap, and what other processes hold, since they may give that up.
func memoryLeft(root fs.FS) int64 {
	const kB, none = 1024, math.MaxInt64
	// number returns what follows a label at the start of a line, or else a default.
	number := func(file, label string, otherwise int64) int64 {
		text, _ := fs.ReadFile(root, file)
		_, rest, _ := strings.Cut("\n"+string(text), "\n"+label)
		if words := strings.Fields(rest); len(words) > 0 {
			if n, err := strconv.ParseInt(words[0], 10, 64); err == nil {
				return n
			}
		}
		return otherwise
	}
	memory := kB * number("proc/meminfo", "MemTotal:", 0)
	if memory == 0 {
		return 0
	}
	groups, _ := fs.ReadFile(root, "proc/self/cgroup")
	for line := range strings.Lines(string(groups)) {
		_, line, _ = strings.Cut(strings.TrimSpace(line), ":")
		controller, group, _ := strings.Cut(line, ":")
		file, limits := groupLimitFiles[controller]
		if !limits {
			continue
		}
		for group = path.Join("/", group); ; group = path.Dir(group) { // the groups above it bind too
			memory = min(memory, number(path.Join("sys/fs/cgroup", controller, group, file), "", none))
			if group == "/" {
				break
			}
		}
	}
	used := func(label string) int64 { return kB * number("proc/self/status", label, 0) }
	return max(1, min(
		memory+kB*number("proc/meminfo", "SwapTotal:", 0)-used("RssAnon:"),
		number("proc/self/limits", "Max address space", none)-used("VmSize:"),
		number("proc/self/limits", "Max data size", none)-used("VmData:")))
}

// groupLimitFiles names the file with a control group's limit on memory, for the
// controllers of version 2, which have no name, and of version 1.
var groupLimitFiles = map[string]string{"": "memory.max", "memory": "memory.limit_in_bytes"}
