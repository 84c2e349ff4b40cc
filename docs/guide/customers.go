package main

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"time"
)

// A plan is a tariff of a telephone company.
type plan struct {
	name           string
	fee, allowance float64 // a month, in euros and in gigabytes
}

var (
	plans   = []plan{{"basic", 10, 5}, {"plus", 20, 15}, {"max", 35, 50}}
	regions = []string{"north", "north", "south", "south", "south", "east", "west"}
)

// A customer is one row of the company's table.
type customer struct {
	joined       time.Time
	region       string
	plan         plan
	age, calls   int
	data, bill   float64
	hasCancelled bool
}

// newCustomer draws one. The young use more data, heavy users take larger plans, and those
// who pay for data beyond their allowance call support and cancel more often.
func newCustomer(random *rand.Rand) customer {
	c := customer{
		joined: time.Date(2020, time.January, 1+random.IntN(5*365), 0, 0, 0, 0, time.UTC),
		region: regions[random.IntN(len(regions))],
		age:    18 + int(70*random.Float64()*math.Sqrt(random.Float64())),
	}
	need := 3.6 - float64(c.age)/30 + 0.6*random.NormFloat64()
	c.plan = plans[min(max(int(need-0.7+0.3*random.NormFloat64()), 0), len(plans)-1)]
	c.data = math.Round(10*math.Exp(need)) / 10
	excess := max(c.data-c.plan.allowance, 0)
	c.bill = c.plan.fee + 1.5*excess
	for random.Float64() < 0.3+0.4*math.Tanh(excess/3) {
		c.calls++
	}
	c.hasCancelled = random.Float64() < 0.05+0.1*float64(min(c.calls, 6))
	return c
}

// mistakes are made in some rows of recent.csv, which are counted from 0.
var mistakes = map[int]func(*customer){
	100: func(c *customer) { c.age *= 10 },
	400: func(c *customer) { c.bill *= 100 },
	700: func(c *customer) { c.region = "nort" },
}

// writeCustomers writes a table to fit, and a later one with a few mistakes.
func writeCustomers(random *rand.Rand) error {
	return errors.Join(
		write("customers.csv", customerTable(10001, 4000, nil, random)),
		write("recent.csv", customerTable(14001, 1000, mistakes, random)),
	)
}

// customerTable returns n rows of CSV, with gaps in the age, the plan and the data.
func customerTable(firstID, n int, mistakes map[int]func(*customer), random *rand.Rand) string {
	sometimes := func(cell any) any {
		if random.IntN(20) == 0 {
			return ""
		}
		return cell
	}
	var text strings.Builder
	text.WriteString("id,joined,region,age,plan,data_gb,bill,calls,cancelled\n")
	for i := range n {
		c := newCustomer(random)
		if mistake, ok := mistakes[i]; ok {
			mistake(&c)
		}
		cancelled := "no"
		if c.hasCancelled {
			cancelled = "yes"
		}
		fmt.Fprintf(&text, "C%d,%s,%s,%v,%v,%v,%.2f,%d,%s\n", firstID+i, c.joined.Format(time.DateOnly), c.region,
			sometimes(c.age), sometimes(c.plan.name), sometimes(c.data), c.bill, c.calls, cancelled)
	}
	return text.String()
}
