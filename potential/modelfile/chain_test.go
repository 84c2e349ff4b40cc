package modelfile_test

import (
	"bytes"
	"errors"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/sbridge/sbridge/potential/modelfile"
)

func TestChainFile(t *testing.T) {
	text, err := os.ReadFile("../../testdata/model-v2-chain.json")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := modelfile.Read(bytes.NewReader(text)); !errors.Is(err, modelfile.ErrChain) {
		t.Errorf("Read gives %v", err)
	}
	for _, edit := range [][3]string{
		{"[0, 4]", "[4, 0]", "times: "},
		{"[0, 4]", "[0, 4, 5]", "times: 3 times need 2 steps"},
		{`"bend": 0.5`, `"bend": -1`, "bend: "},
		{`["x"]`, `["x", "y"]`, "columns: "},
		{"[[-2.85]]", "[[1, 2]]", "backward[0]: mixture.means[0]: "},
		{`"exponent": 0.1`, `"exponent": 2`, "steps[0]: fit.growth: "},
	} {
		_, _, err := modelfile.ReadAny(strings.NewReader(strings.Replace(string(text), edit[0], edit[1], 1)))
		if err == nil || !strings.HasPrefix(err.Error(), edit[2]) {
			t.Errorf("%s gives %v", edit[1], err)
		}
	}
	file := bytes.NewBuffer(text)
	for range 2 { // the second round reads what the first wrote
		_, chain, err := modelfile.ReadAny(file)
		if err != nil {
			t.Fatal(err)
		}
		var mean [1]float64
		err = errors.Join(chain.Mean(mean[:], []float64{10}, 0, 2), modelfile.WriteChain(file, chain))
		if err != nil || math.Abs(mean[0]-13) > 1e-12 || chain.Bend != 0.5 || chain.Steps()[0].Fit.Growth.Offset != -4.5 || len(chain.Snapshots()) != 2 {
			t.Errorf("the mean is %v in %+v, with the error %v", mean, chain, err)
		}
	}
}
