package main

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/sbridge/sbridge/internal/kernel"
)

// newCourse returns a shell with course.csv and its model course.json. On the days 10, 11, 13 and 14,
// x is near the day, and two kinds keep to y = ±3. The upper kind starts as half, and ends as 80%.
func newCourse(t *testing.T, flags string) (s *shell, report string) {
	s = newShell(t)
	random := rand.New(rand.NewPCG(1, 2))
	text := "day,x,y,kind\n"
	for k, day := range []float64{10, 11, 13, 14} {
		for i := range 300 {
			kind, y := "low", -3.0
			if i < 150+30*k {
				kind, y = "high", 3
			}
			text += fmt.Sprintf("%g,%g,%g,%s\n", day, day+0.3*random.NormFloat64(), y+0.3*random.NormFloat64(), kind)
		}
	}
	s.write("course.csv", text)
	s.write("rows.csv", "day,x,y\n10,10,3\n10,10,-3\n")
	return s, s.out("fit course.csv -time day -scale uniform -o course.json " + flags)
}

func (s *shell) near(line string, tolerance float64, columns string, want ...float64) {
	s.Helper()
	got := s.values(s.out(line), strings.Split(columns, ",")...)
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= tolerance }) {
		s.Errorf("%s gives %.3g in %s, want %g ± %g", line, got, columns, want, tolerance)
	}
}

func TestCourse(t *testing.T) {
	s, report := newCourse(t, "-relax source")
	s.contains(report, "4, from time 10 to 14", "11 to 13", "left out", "growth, 13 to 14")
	s.write("late.csv", "x,y,kind\n14,3,high\n14,-3,low\n")
	s.near("transport course.json rows.csv -mean", 0.5, "day,x,y", 10, 14, 3, 10, 14, -3)
	s.near("transport course.json rows.csv -mean -time 12", 0.5, "x", 12, 12)
	s.near("transport course.json late.csv -mean -start 14 -time 11", 0.5, "x,y", 11, 3, 11, -3)
	s.near("transport course.json rows.csv -time 10 -draws 2", 0, "row,draw,y", 0, 0, 3, 0, 1, 3, 1, 0, -3, 1, 1, -3)
	growth := s.values(s.out("transport course.json course.csv -growth"), "growth")
	if high, low := kernel.Sum(growth[:150])/150, kernel.Sum(growth[150:300])/150; math.Abs(high-1.6) > 0.2 || math.Abs(low-0.4) > 0.2 {
		t.Errorf("the kinds grow by %.2f and %.2f, want 1.6 and 0.4", high, low)
	}
	s.near("transport course.json rows.csv -fates late.csv -by kind", 0.02, "high,low", 1, 0, 0, 1)
	s.near("sample course.json -n 2 -time 12", 1.2, "x", 12, 12)
	s.near("simulate course.json -from rows.csv -keep 3", 1.2, "t,x", 10, 10, 12, 12, 14, 14, 10, 10, 12, 12, 14, 14)
	s.near("simulate course.json -n 1 -keep 2 -start 13 -time 11", 1.2, "t,x", 13, 13, 11, 11)
}

func TestCourseReportAsJSON(t *testing.T) {
	s, text := newCourse(t, "-bend 0.5 -json")
	var report courseReport
	s.check(json.Unmarshal([]byte(text), &report))
	if report.Bend != 0.5 || len(report.Steps) != 3 || len(report.LeftOut) != 2 || !slices.Equal(report.Columns, []string{"x", "y"}) {
		t.Errorf("the report is %s", text)
	}
}

func TestCourseErrors(t *testing.T) {
	s, _ := newCourse(t, "")
	s.write("one.csv", "day,x\n1,0.5\n1,0.7\n1,0.1\n")
	s.write("two.csv", "day,x\n1,0.5\n1,0.7\n1,0.1\n2,0.3\n2,0.9\n")
	for line, message := range map[string]string{
		"fit course.csv -time kind -o m.json":                    `holds text ("high", "low")`,
		"fit course.csv -time hour -o m.json":                    `no column "hour"`,
		"fit one.csv -time day -o m.json":                        "at least two times",
		"fit two.csv -time day -o m.json":                        "the time 2 has 2",
		"fit course.csv -init course.json -o m.json":             "time course",
		"transport course.json rows.csv -time 15":                "runs from 10 to 14",
		"transport course.json rows.csv -at 0.5":                 "-time in place of -at",
		"transport course.json rows.csv -growth":                 "fit with -relax source",
		"transport bridge.json rows.csv -start 1":                "-start is for the model of a time course",
		"transport course.json rows.csv -fates course.csv -by x": "is needed",
		"sample course.json -n 1":                                "-time is needed",
		"sample course.json -n 1 -time 9":                        "runs from 10 to 14",
		"sample course.json -n 1 -time 11 -where x=1":            "-where",
		"simulate course.json -n 1 -steps 50":                    "always exact",
		"score course.json rows.csv":                             "time course",
		"impute course.json rows.csv":                            "time course",
	} {
		s.fails(line, exitFailure, message)
	}
	s.fails("fit course.csv -bend 1 -o m.json", exitWrongCall, "without -time")
	s.fails("fit course.csv -time day -from one.csv -o m.json", exitWrongCall, "do not go together")
}

func TestPlotOfACourse(t *testing.T) {
	s, _ := newCourse(t, "-relax source")
	const both = "plot course.json course.csv -time day -n 30 "
	for line, words := range map[string]string{
		"plot course.json":                   ">13<",
		"plot course.csv -time day":          "Colour: the time",
		"plot course.csv -time day -by kind": ">high<",
		both + "-columns y":                  ">time<",
		both + "-color fate -by kind":        "the likeliest label at time 14",
		both + "-color growth":               "last snapshot",
	} {
		s.contains(s.out(line), words)
	}
	s.fails("plot course.json course.csv", exitWrongCall, "-time")
	s.fails(both+"-color fate", exitWrongCall, "-by")
	s.fails("plot course.csv -time day -color growth", exitWrongCall, "fit -time")
	s.fails("plot model.json -color time", exitWrongCall, "fit -time")
}
