package table_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/sbridge/sbridge/potential/table"
)

func TestHeaderAndPlaces(t *testing.T) {
	r, err := table.Open(strings.NewReader("id,x,y\na,1.5,2\nb,2.5,7\n"), "a.csv", table.Options{Columns: []string{"y", "x"}})
	if err != nil {
		t.Fatal(err)
	}
	if got, want := r.Header(), []string{"id", "x", "y"}; !slices.Equal(got, want) {
		t.Errorf("got the header %q, want %q", got, want)
	}
	if got, want := r.Places(), []int{2, 1}; !slices.Equal(got, want) {
		t.Errorf("got the places %v, want %v", got, want)
	}
}
