package theory_test

import (
	"context"
	"fmt"
	"log"

	"github.com/sbridge/sbridge/potential/theory"
	"github.com/sbridge/sbridge/rng"
)

func ExampleAssess() {
	model := theory.Truth()
	rows := make([]float64, 6000*model.Width())
	if err := model.Sample(rows, rng.New(1)); err != nil {
		log.Fatal(err)
	}
	a, err := theory.Assess(model, rows)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("the assumptions hold:", a.Holds())
	fmt.Printf("Υ = %.0f, D/(2n) = %.3f\n", a.Upsilon(float64(a.Rows), 0.05), theory.TypicalKL(a.D, a.Rows))
	// Output:
	// the assumptions hold: true
	// Υ = 134, D/(2n) = 0.002
}

func ExampleStudyRate() {
	rate, err := theory.StudyRate(context.Background(), theory.Truth(), theory.RateOptions{Sizes: []int{500, 8000}, Repeats: 4})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("KL falls as n^%.0f\n", rate.Slope)
	// Output: KL falls as n^-1
}
