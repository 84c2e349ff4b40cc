package option

import "fmt"

// Counted returns a count with its noun, as in "1 row" and "2 rows".
func Counted[T int | int64](n T, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
