package chart

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"testing"
)

func TestGallery(t *testing.T) {
	red, blue, grey := color.RGBA{255, 0, 0, 255}, color.RGBA{0, 0, 255, 255}, color.RGBA{51, 51, 51, 255}
	white, black := color.RGBA{255, 255, 255, 255}, color.RGBA{0, 0, 0, 255}
	for name, c := range map[string]struct {
		shape       []int
		pixels      []float64
		left, right color.RGBA
	}{
		"8-bit":          {[]int{1, 2}, []float64{51, 255}, grey, white},
		"unit overshoot": {[]int{1, 2}, []float64{0.2, 1.1}, grey, white},
		"signed":         {[]int{1, 2}, []float64{-0.6, 1}, grey, white},
		"any range":      {[]int{1, 2}, []float64{3, 16}, black, white},
		"channels last":  {[]int{1, 2, 3}, []float64{1, 0, 0, 0, 0, 1}, red, blue},
		"channels first": {[]int{3, 1, 2}, []float64{0, 1, 0, 0, 1, 0}, blue, red},
	} {
		shape, err := ParseShape(c.shape)
		if err != nil {
			t.Fatal(err)
		}
		var out bytes.Buffer
		if err := (Gallery{shape, [][]float64{c.pixels, nil, c.pixels}, 2}).WritePNG(&out); err != nil {
			t.Fatal(err)
		}
		sheet, err := png.Decode(&out)
		if err != nil {
			t.Fatal(err)
		}
		if size := sheet.Bounds().Size(); size != image.Pt(204, 108) {
			t.Errorf("%s: the sheet is %v", name, size)
		}
		for at, want := range map[image.Point]color.RGBA{{20, 80}: c.left, {80, 80}: c.right, {120, 20}: white} {
			if got := color.RGBAModel.Convert(sheet.At(at.X, at.Y)); got != want {
				t.Errorf("%s: pixel %v is %v, want %v", name, at, got, want)
			}
		}
	}
	if _, err := ParseShape([]int{5, 6, 7}); err == nil {
		t.Error("seven channels were accepted")
	}
}
