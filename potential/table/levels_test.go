package table

import (
	"slices"
	"strings"
	"testing"
)

func TestLevelsInAnotherEncodingStayApart(t *testing.T) {
	text := "x,name\n" + strings.Repeat("1.5,M\xfcller\n2.5,M\xf6ller\n0.5,M\xfcller\n", 10)
	got, err := Read(strings.NewReader(text), "a.csv", Options{Categories: true})
	if want := []string{"M\xfcller", "M\xf6ller"}; err != nil || !slices.Equal(got.Levels[1], want) {
		t.Errorf("the table is %+v, and the error %v", got, err)
	}
}
