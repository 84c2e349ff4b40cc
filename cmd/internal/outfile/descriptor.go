package outfile

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
)

// followLinks returns the path that a chain of symbolic links ends at, which need not
// exist. It stops at the name of a descriptor, since that stands for an open file and not
// for a path. Paths are not cleaned, since ".." after a linked directory is not lexical.
func followLinks(path string) (string, error) {
	for range 255 {
		target, err := os.Readlink(path)
		if err != nil || descriptorAt(path) != nil {
			return path, nil
		}
		if dir, _ := filepath.Split(path); !filepath.IsAbs(target) {
			target = dir + target
		}
		path = target
	}
	return "", errors.New("too many symbolic links")
}

// A descriptor is a file that some process has open.
type descriptor struct {
	number int
	own    bool // the process is this one
}

// descriptorAt returns the descriptor that a path such as /dev/fd/1 names, or nil.
func descriptorAt(path string) *descriptor {
	dir, name := filepath.Split(path)
	number, err := strconv.Atoi(name)
	if err != nil || number < 0 {
		return nil
	}
	if dir, err = filepath.EvalSymlinks(dir + "."); err != nil {
		return nil
	}
	listedBy := func(process string) bool {
		whole, _ := filepath.Match(process+"/fd", dir)
		thread, _ := filepath.Match(process+"/task/*/fd", dir)
		return whole || thread
	}
	self, err := filepath.EvalSymlinks("/proc/self")
	own := dir == "/dev/fd" || err == nil && listedBy(self)
	if !own && !listedBy("/proc/*") {
		return nil
	}
	return &descriptor{number, own}
}

// open returns a file that adds to what the descriptor has been given.
func (d *descriptor) open(path string) (*os.File, error) {
	if d.own {
		return duplicate(d.number, path)
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
}

// IsStandardOutput reports whether a path is a name for standard output: "", "-", or one
// that the system provides, such as /dev/stdout.
func IsStandardOutput(path string) bool {
	if path == "" || path == "-" {
		return true
	}
	target, _ := followLinks(path)
	d := descriptorAt(target)
	return d != nil && d.own && d.number == 1
}
