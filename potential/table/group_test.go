package table_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sbridge/sbridge/potential/table"
)

func TestGroupIsSplitOff(t *testing.T) {
	const text = "day,x,kind,y\n0,1.5,a,7\n1,2.5,b,3\n2,0.5,b,9\n"
	for _, c := range []struct {
		options table.Options
		want    string
	}{
		{table.Options{Group: "day"}, "[x y] [1.5 7 2.5 3 0.5 9] [0 1 2] []"},
		{table.Options{Group: "1", Columns: []string{"y", "x"}}, "[y x] [7 1.5 3 2.5 9 0.5] [0 1 2] []"},
		{table.Options{Group: "kind", Names: []string{"y", "x"}, Width: 2}, "[y x] [7 1.5 3 2.5 9 0.5] [1 0 0] [b a]"},
	} {
		all, err := table.Read(strings.NewReader(text), "a.csv", c.options)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(all.Names, all.Values, all.Groups, all.GroupLevels); got != c.want || all.Levels != nil {
			t.Errorf("%+v gives %s with the levels %q, want %s", c.options, got, all.Levels, c.want)
		}
	}
}
