package table_test

import (
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/sbridge/sbridge/internal/parallel"
	"github.com/sbridge/sbridge/potential/table"
)

// This streams a table, doubling two of its columns and carrying the third.
func Example() {
	const text = "y;tag;x\n1,5;a;2\n;b;3\n4;c;5\n"
	r, err := table.Open(strings.NewReader(text), "in.csv", table.Options{Names: []string{"x", "y"}, SkipIncomplete: true})
	if err != nil {
		log.Fatal(err)
	}
	w, err := table.NewWriter(os.Stdout, table.Layout{Width: r.Width, Names: r.Names, Carried: r.Carried, Rows: r.Rows})
	if err != nil {
		log.Fatal(err)
	}
	type job struct {
		in  table.Chunk
		out table.Block
	}
	err = parallel.Pipeline(
		func(j *job) (bool, error) { return r.Cut(&j.in, 0) },
		func(j *job) error {
			if err := r.Parse(&j.in); err != nil {
				return err
			}
			for i := range j.in.Values {
				j.in.Values[i] *= 2
			}
			w.Encode(&j.out, j.in.First, j.in.Values, &j.in)
			return nil
		},
		func(j *job) error { return w.Write(&j.out) })
	if err == nil {
		err = w.Finish()
	}
	fmt.Println(err)
	// Output:
	// tag,x,y
	// a,4,3
	// b,,
	// c,10,8
	// <nil>
}
