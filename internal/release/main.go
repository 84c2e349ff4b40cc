// Release builds the archives of the commit that is checked out, and their checksums:
//
//	go run ./internal/release [-o DIR] [-version V] [TARGET...]
//
// One commit, one version and one release of Go give the same bytes on any machine. The
// source comes from git and not from the working tree, every date is the commit's, and
// no setting of the user's reaches the compiler.
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("release: ")
	out := flag.String("o", "dist", "write the archives and SHA256SUMS into `DIR`")
	version := flag.String("version", "", "name the release `V` (default: the start of the commit's hash)")
	flag.Parse()
	chosen, err := choose(flag.Args())
	if err == nil {
		err = release(*out, *version, chosen)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func release(out, version string, chosen []target) error {
	if strings.Trim(strings.ToLower(version), "abcdefghijklmnopqrstuvwxyz0123456789.+-") != "" {
		return fmt.Errorf("the version %q may have only letters, digits, dots, plus and minus", version)
	}
	scratch, err := os.MkdirTemp("", "sbridge-release-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	source, err := export(".", scratch)
	if err != nil {
		return err
	}
	if source.dirty {
		log.Print("changes that are not committed are left out")
	}
	if version == "" {
		version = source.hash[:12]
	}
	if err := os.MkdirAll(out, 0o777); err != nil {
		return err
	}
	var sums []byte
	for _, t := range chosen {
		name, archive, err := t.archive(source, version)
		if err != nil {
			return fmt.Errorf("%s: %w", t.name, err)
		}
		if err := os.WriteFile(filepath.Join(out, name), archive, 0o666); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Println(filepath.Join(out, name))
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums, 0o666)
}
