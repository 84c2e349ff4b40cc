package table_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/sbridge/sbridge/potential/fit"
	"github.com/sbridge/sbridge/potential/table"
)

// This reads a whole table and fits it, and then reads rows whose columns are in another order.
func Example() {
	const text = "name,x,y\na,1.2,7\nb,0.4,5\nc,2.9,6\nd,1.7,9\ne,2.1,4\n"
	t, err := table.Read(strings.NewReader(text), "old.csv", table.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(t.Notes)
	result, err := fit.Learn(context.Background(), fit.Table{Rows: t.Values, Width: t.Width, Columns: t.Names}, fit.Options{})
	if err != nil {
		log.Fatal(err)
	}
	like := table.Options{Names: result.Model.Columns, Width: result.Model.Width()}
	if t, err = table.Read(strings.NewReader("y,x\n8,1.5\n"), "new.csv", like); err != nil {
		log.Fatal(err)
	}
	fmt.Println(t.Names, t.Values)
	// Output:
	// [old.csv: left out as text: column 1 ("name")]
	// [x y] [1.5 8]
}

// This reads one row at a time, and carries on past a garbled one.
func ExampleReader_Next() {
	sensor := strings.NewReader("y,x\n2,1\n4,#3\n6,5\n")
	r, err := table.Open(sensor, "sensor", table.Options{Names: []string{"x", "y"}})
	if err != nil {
		log.Fatal(err)
	}
	for r.Next() {
		fmt.Println(r.Row())
	}
	if err := r.Err(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// [1 2] <nil>
	// [] sensor, line 3, column 2 ("x"): "#3" is not a number
	// [5 6] <nil>
}

func ExampleError() {
	_, err := table.Read(strings.NewReader("x,y\n1,2\n3,NA\n"), "a.csv", table.Options{})
	if fault, ok := errors.AsType[*table.Error](err); ok {
		fmt.Println(fault.Line, fault.Column, errors.Is(err, table.ErrIncomplete))
	}
	// Output: 3 2 true
}

func ExampleWrite() {
	if err := table.Write(os.Stdout, table.Layout{Width: 2, Names: []string{"x", "y"}}, []float64{1, 2.5, 3, 4}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// x,y
	// 1,2.5
	// 3,4
}

// This streams a table in chunks, doubling two of its columns and carrying the third.
// Parse and Encode could run on several goroutines, each with its own chunk and block.
func ExampleReader_Cut() {
	const text = "y;tag;x\n1,5;a;2\n;b;3\n4;c;5\n"
	r, err := table.Open(strings.NewReader(text), "in.csv", table.Options{Names: []string{"x", "y"}, SkipIncomplete: true})
	if err != nil {
		log.Fatal(err)
	}
	w, err := table.NewWriter(os.Stdout, table.Layout{Width: r.Width, Names: r.Names, Carried: r.Carried, Rows: r.Rows})
	if err != nil {
		log.Fatal(err)
	}
	var chunk table.Chunk
	var block table.Block
	for {
		if more, err := r.Cut(&chunk, 0); err != nil {
			log.Fatal(err)
		} else if !more {
			break
		}
		if err := r.Parse(&chunk); err != nil {
			log.Fatal(err)
		}
		for i := range chunk.Values {
			chunk.Values[i] *= 2
		}
		w.Encode(&block, chunk.First, chunk.Values, &chunk)
		if err := w.Write(&block); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(w.Finish())
	// Output:
	// tag,x,y
	// a,4,3
	// b,,
	// c,10,8
	// <nil>
}
