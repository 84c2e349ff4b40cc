package main

import (
	"testing"
	"testing/fstest"
)

func TestMemoryLeft(t *testing.T) {
	const machine = "MemTotal:  1000 kB\nMemFree:  5 kB\nSwapTotal:  0 kB\n"
	for name, c := range map[string]struct {
		files map[string]string
		want  int64
	}{
		"not Linux": {nil, 0},
		"swap, and memory in use": {map[string]string{
			"proc/meminfo": "MemTotal:  1000 kB\nSwapTotal:  200 kB\n", "proc/self/status": "Name:\tsbridge\nRssAnon:\t 50 kB\n",
		}, 1150 << 10},
		"a group above": {map[string]string{
			"proc/meminfo": machine, "proc/self/cgroup": "0::/a/b\n", "sys/fs/cgroup/a/b/memory.max": "max\n", "sys/fs/cgroup/a/memory.max": "5000\n",
		}, 5000},
		"a container of version 1": {map[string]string{
			"proc/meminfo": machine, "proc/self/cgroup": "5:cpu:/\n4:memory:/docker/1\n", "sys/fs/cgroup/memory/memory.limit_in_bytes": "7000\n",
		}, 7000},
		"ulimit": {map[string]string{
			"proc/meminfo": machine, "proc/self/status": "VmSize:\t 2 kB\n",
			"proc/self/limits": "Max data size  unlimited  unlimited  bytes\nMax address space  10240  unlimited  bytes\n",
		}, 8192},
	} {
		root := fstest.MapFS{}
		for file, text := range c.files {
			root[file] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := memoryLeft(root); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}
