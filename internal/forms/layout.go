// Package forms evaluates many quadratic forms on blocks of points. It is the one hot
// loop of sbridge: both sides of a fit, the score, the sampler and the drift are K
// quadratic forms, a softmax over them, and sums weighted by that softmax.
//
// A form is a row of coefficients for the features of a point y: 1, each yᵢ, and then
// each yᵢ² or each yᵢyⱼ with i ≤ j. Evaluating forms and summing moments are therefore
// both matrix products.
package forms

import (
	"slices"

	"github.com/sbridge/sbridge/linalg"
)

// A Kind says which products of coordinates are features.
type Kind int

const (
	Linear   Kind = iota // none
	Diagonal             // squares
	Full                 // all
)

// A Layout fixes the features of a point.
type Layout struct {
	Dim  int
	Kind Kind
}

// LayoutOf returns the smallest layout that can hold each of the matrices.
func LayoutOf(squares ...linalg.Square) Layout {
	if slices.ContainsFunc(squares, func(s linalg.Square) bool { return !s.IsDiagonal() }) {
		return Layout{squares[0].N, Full}
	}
	return Layout{squares[0].N, Diagonal}
}

// Size returns the number of features.
func (l Layout) Size() int {
	switch l.Kind {
	case Linear:
		return 1 + l.Dim
	case Diagonal:
		return 1 + 2*l.Dim
	}
	return (l.Dim + 1) * (l.Dim + 2) / 2
}

// Shape returns the part of s that the layout holds: all of it, or its diagonal.
func (l Layout) Shape(s linalg.Square) linalg.Square {
	if l.Kind == Full {
		return s.Full()
	}
	return s.Diag()
}

// A Quadratic is the form Const + Linear·y + ½ yᵀ·Square·y.
type Quadratic struct {
	Const  float64
	Linear []float64
	Square linalg.Square
}

// About returns the form value + ½ (y − center)ᵀ·s·(y − center).
func About(center []float64, s linalg.Square, value float64) Quadratic {
	slope := s.MulVec(center)
	return Quadratic{value + linalg.Dot(center, slope)/2, linalg.Scale(-1, slope), s}
}

// Pack writes the coefficients of q to dst.
func (l Layout) Pack(dst []float64, q Quadratic) { l.pack(dst, q.Const, q.Linear, q.Square, 0.5) }

// Unpack returns the form with the given coefficients. Its linear part is a view of them.
func (l Layout) Unpack(row []float64) Quadratic {
	return Quadratic{row[0], row[1 : 1+l.Dim], l.unpack(row, 2)}
}

// Sums holds the weighted sums of 1, y and yyᵀ over some points.
type Sums struct {
	Mass   float64
	First  []float64
	Second linalg.Square
	Counts []float64 // of any features that follow those of the layout
}

// PackSums writes the sums of the features to dst.
func (l Layout) PackSums(dst []float64, s Sums) {
	l.pack(dst, s.Mass, s.First, s.Second, 1)
	copy(dst[l.Size():], s.Counts)
}

// UnpackSums is the inverse of PackSums. The result's First is a view of row.
func (l Layout) UnpackSums(row []float64) Sums {
	return Sums{row[0], row[1 : 1+l.Dim], l.unpack(row, 1), row[l.Size():]}
}

func (l Layout) pack(dst []float64, constant float64, linear []float64, s linalg.Square, onDiagonal float64) {
	dst[0] = constant
	dst = dst[1+copy(dst[1:], linear):]
	s = l.Shape(s)
	for i := range l.Dim {
		if l.Kind == Diagonal {
			dst[i] = onDiagonal * s.Data[i]
			continue
		}
		n := copy(dst, s.Data[i*l.Dim+i:(i+1)*l.Dim])
		dst[0] *= onDiagonal
		dst = dst[n:]
	}
}

func (l Layout) unpack(row []float64, onDiagonal float64) linalg.Square {
	d := l.Dim
	row = row[1+d:]
	if l.Kind == Diagonal {
		return linalg.Diagonal(linalg.Scale(onDiagonal, row[:d]))
	}
	s := linalg.Square{N: d, Data: make([]float64, d*d)}
	for i := range d {
		for j, v := range row[:d-i] {
			s.Data[i*d+i+j], s.Data[(i+j)*d+i] = v, v
		}
		s.Data[i*d+i] *= onDiagonal
		row = row[d-i:]
	}
	return s
}
