//go:build purego

package table

// byteView returns nil, so that callers convert the values one by one.
func byteView([]float64) []byte { return nil }
