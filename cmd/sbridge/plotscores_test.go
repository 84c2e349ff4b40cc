package main

import (
	"strings"
	"testing"
)

func TestPlotScores(t *testing.T) {
	s := newShell(t)
	s.write("dated.csv", "id,when,log_density,error,tail,suspect\n"+
		"7,2024-01-01 00:00,-1,0,0.5,a\n8,2024-02-01T00:00:00Z,-90,0,0,<b>\n9,2024-03-01,,,,\n10,2024-04-01,-5,0,0.02,a\n")
	s.write("bare.csv", "log_density,error\n-1,0\n-2,0\n")
	s.contains(s.out("plot dated.csv"), ">1 alarm in 3 rows (33.3%); most often to blame: &lt;b&gt; (1)<", ">when<", ">Feb 2024<", "threshold, 0.01")
	s.contains(s.out("plot dated.csv -below 0.05 -time id"), ">2 alarms", ">id<")
	s.contains(s.out("plot bare.csv"), ">log-density<", ">row<")
	s.contains(s.out("plot bare.csv -columns 1,2"), ">error<")
	s.fails("plot bare.csv -below 0.1", exitFailure, "no column tail")
	s.fails("plot dated.csv -time hour", exitFailure, `no column "hour"`)
	s.fails("plot dated.csv -time suspect", exitFailure, "a number or a date")
}

func TestPlotOfALongLogIsSmallAndKeepsALoneAlarm(t *testing.T) {
	s := newShell(t)
	healthy := strings.Repeat("-1,0,0.5\n-2,0,0.1\n", 25_000)
	s.write("log.csv", "log_density,error,tail\n"+healthy+"-9,0,0.001\n"+healthy)
	svg := s.out("plot log.csv")
	s.contains(svg, "1 alarm in 100001 rows", "alarms, % of rows")
	if dots := strings.Count(svg, "h0"); dots != 1 || len(svg) > 30_000 {
		t.Errorf("the picture has %d dots in %d bytes", dots, len(svg))
	}
}
