// Guide writes the simulated tables of the manual into sbridge-demo. With -drift it prints
// the guides' comparison of four ways to correct a drifted sensor instead.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/sbridge/sbridge/rng"
)

const folder = "sbridge-demo"

func main() {
	drift := flag.Bool("drift", false, "compare ways to correct a drifted sensor")
	flag.Parse()
	job := writeTables
	if *drift {
		job = printComparison
	}
	if err := job(); err != nil {
		log.Fatal(err)
	}
}

func writeTables() error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	err := errors.Join(
		writeCustomers(rng.New(4).Rand()),
		writeLogs(rng.New(3).Rand()),
		writeDrift(rng.New(5).Rand()),
		writeCourse(rng.New(1).Rand()),
		writeFaces(rng.New(6).Rand()),
	)
	if err == nil {
		fmt.Println("wrote the example tables into", folder)
	}
	return err
}

// write writes a file into the folder.
func write(name, content string) error {
	return os.WriteFile(filepath.Join(folder, name), []byte(content), 0o666)
}
