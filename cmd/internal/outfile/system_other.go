//go:build !unix

package outfile

import (
	"io/fs"
	"os"
)

// duplicate opens a descriptor by its name, which is all that these systems offer.
func duplicate(_ int, name string) (*os.File, error) {
	return os.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0)
}

// copyOwner does nothing: package os has no owners on these systems.
func copyOwner(*os.File, fs.FileInfo) error { return nil }
