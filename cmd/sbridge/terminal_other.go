//go:build !windows

package main

import (
	"io/fs"
	"os"
)

// isConsole takes any character device but the null device for a terminal.
func isConsole(file *os.File) bool {
	info, err := file.Stat()
	if err != nil || info.Mode()&fs.ModeCharDevice == 0 {
		return false
	}
	null, err := os.Stat(os.DevNull)
	return err != nil || !os.SameFile(info, null)
}
