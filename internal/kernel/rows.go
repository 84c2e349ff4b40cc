package kernel

// AddRows adds to dst the rows of src that index lists.
func AddRows(dst []float64, src Matrix, index []int32) {
	filled(&src, src.Rows, len(dst))
	sum := Matrix{dst, 1, len(dst), 0}
	for ; len(index) > 0; index = index[min(2, len(index)):] {
		first := Matrix{row(&src, int(index[0])), 1, len(dst), 0}
		second, both := first, 0.0
		if len(index) > 1 {
			second.Data, both = row(&src, int(index[1])), 1
		}
		combine(&sum, 1, &sum, 1, &first, both, &second, nil, nil)
	}
}

// AddToRows adds x to each row of dst that index lists.
func AddToRows(dst Matrix, x []float64, index []int32) {
	filled(&dst, dst.Rows, len(x))
	added := Matrix{x, 1, len(x), 0}
	for _, at := range index {
		sum := Matrix{row(&dst, int(at)), 1, len(x), 0}
		combine(&sum, 1, &sum, 1, &added, 0, &added, nil, nil)
	}
}
