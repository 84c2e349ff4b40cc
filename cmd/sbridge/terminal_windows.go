package main

import (
	"os"
	"syscall"
)

// isConsole asks for the console's mode. Stat cannot tell a console from NUL.
func isConsole(file *os.File) bool {
	var mode uint32
	return syscall.GetConsoleMode(syscall.Handle(file.Fd()), &mode) == nil
}
