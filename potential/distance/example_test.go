package distance_test

import (
	"fmt"
	"log"

	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential/distance"
	"github.com/sbridge/sbridge/rng"
)

// Two normal samples, of which one is half as wide again.
func Example() {
	a, b := linalg.New(1000, 2), linalg.New(500, 2)
	rng.New(1).Normals(a)
	rng.New(2).Normals(b)
	r, err := distance.Compare(a.Data, linalg.Scale(1.5, b.Data), 2, distance.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("sliced %.2f, floor %.2f\n", r.Sliced.Value, r.Sliced.Floor)
	fmt.Printf("energy %.3f, floor %.3f\n", r.Energy.Value, r.Energy.Floor)
	// Output:
	// sliced 0.38, floor 0.08
	// energy 0.080, floor 0.003
}

// The second column has moved, which the width of the first would hide.
func ExampleCompareTables() {
	a, b := linalg.New(1000, 2), linalg.New(1000, 2)
	rng.New(1).Normals(a)
	rng.New(2).Normals(b)
	for i := range a.Rows {
		a.Row(i)[0] *= 1e5
		b.Row(i)[0] *= 1e5
		b.Row(i)[1]++
	}
	r, err := distance.CompareTables(a.Data, b.Data, 2, distance.TableOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("the tables differ:", r.Energy.Ratio() > 4)
	fmt.Println("most of all in column", r.Columns[0].Index)
	// Output:
	// the tables differ: true
	// most of all in column 1
}
