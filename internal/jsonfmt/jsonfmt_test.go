package jsonfmt

import (
	"strings"
	"testing"
)

func TestOneLineForEachVector(t *testing.T) {
	const want = `{
  "names": ["[", "]\n", "<a>,"],
  "objects": [
    {
      "x": [1]
    }
  ],
  "rows": [
    [1, 2],
    []
  ]
}
`
	var got strings.Builder
	err := Write(&got, map[string]any{
		"names": []string{"[", "]\n", "<a>,"}, "objects": []map[string][]int{{"x": {1}}}, "rows": [][]int{{1, 2}, {}},
	})
	if err != nil || got.String() != want {
		t.Errorf("wrote\n%s\nwith the error %v", &got, err)
	}
}
