package main

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestPlotColumns(t *testing.T) {
	s := newPlotShell(t)
	s.write("a.csv", "x,kind,y\n"+strings.Repeat("1.5,<b>,2\n2,<b>,4\n,plain,3\n4,plain,1\n", 5))
	s.write("b.csv", "y,x,kind\n"+strings.Repeat("1,2,plain\n3,5,other\n", 5))
	s.write("latent.json", s.read(filepath.Join(storedModels, "model-v2.json")))
	s.ok("sample latent.json -n 50 -o latent.csv")
	for line, words := range map[string][]string{
		"a.csv b.csv":                  {"a.csv", "b.csv", "kind", "&lt;b&gt;", "(new levels)", "gaps: 25% and 0%"},
		"a.csv -columns kind":          {"plain"},
		"a.csv rows.csv":               {"x", "y"},
		"a.csv":                        {"x", "y"},
		"bridge.json a.csv":            {"a.csv, transported"},
		"rows.csv -each":               {"x", "y", "% of rows"},
		"latent.json latent.csv":       {"model", "x", "count"},
		"latent.json -columns price":   {"samples", "price"},
		"latent.json latent.csv -each": {"samples", "latent.csv", "name", "total"},
	} {
		svg := s.out("plot " + line)
		for _, word := range words {
			s.contains(svg, ">"+word+"<")
		}
	}
	_, notes := s.ok("plot a.csv b.csv -columns x,y")
	s.contains(notes, "a.csv: left out 5 rows with a gap")
	s.fails("plot latent.json -paths 2", exitFailure, "only at the end of a path")
	s.fails("plot latent.json paths.csv", exitFailure, "plot them alone")
}
