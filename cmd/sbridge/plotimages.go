package main

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/sbridge/sbridge/cmd/internal/chart"
)

// The default size of a gallery.
const (
	galleryAcross = 10
	galleryImages = 40 // of each table
	galleryStrips = 6
)

func (p *picture) drawGallery(w io.Writer) error {
	shape, err := p.imageShape()
	if err != nil {
		return err
	}
	n, strips := p.asked("n", p.n, galleryImages), p.asked("paths", p.paths, galleryStrips)
	if err := p.addModelImages(n, strips); err != nil {
		return err
	}
	var lines [][][]float64
	for _, s := range p.series {
		images := slices.Collect(slices.Chunk(s.rows[:min(n, len(s.rows)/shape.Size())*shape.Size()], shape.Size()))
		lines = slices.AppendSeq(lines, slices.Chunk(images, galleryAcross))
		for _, path := range s.paths[:min(strips, len(s.paths))] {
			strip := make([][]float64, min(len(path.times), galleryAcross))
			for k := range strip {
				at := k * (len(path.times) - 1) / max(len(strip)-1, 1)
				strip[k] = path.rows[at*shape.Size():][:shape.Size()]
			}
			lines = append(lines, strip)
		}
		if all := len(s.rows) / shape.Size(); all > n {
			p.note("%s: showing the first %d of %d images; -n shows more", s.name, n, all)
		} else if len(s.paths) > strips {
			p.note("%s: showing the first %d of %d paths; -paths shows more", s.name, strips, len(s.paths))
		}
	}
	if lines == nil {
		return wrongCall("-n and -paths leave nothing to show")
	}
	gallery := chart.Gallery{Shape: shape}
	for _, line := range lines {
		gallery.Across = max(gallery.Across, len(line))
	}
	for _, line := range lines {
		gallery.Images = append(append(gallery.Images, line...), make([][]float64, gallery.Across-len(line))...)
	}
	return gallery.WritePNG(w)
}

func (p *picture) imageShape() (chart.ImageShape, error) {
	const advice = "give -shape HxW, or a model that was fitted to images; points and paths go to a .svg"
	if p.shape == nil {
		return chart.ImageShape{}, errors.New("a PNG shows images, and nothing says what shape these rows have: " + advice)
	}
	shape, err := chart.ParseShape(p.shape)
	switch {
	case err != nil:
		return shape, fmt.Errorf("%w; %s", err, advice)
	case shape.Size() != p.reading.Width:
		return shape, fmt.Errorf("an image of shape %v has %d values, and a row has %d", p.shape, shape.Size(), p.reading.Width)
	case !p.given["shape"] && p.model == nil && (min(shape.Height, shape.Width) < 4 || shape.Width > 16*shape.Height):
		return shape, fmt.Errorf("rows of shape %v look like paths and not like images: %s", p.shape, advice)
	}
	return shape, nil
}

// addModelImages draws from the model, if it is alone or is a bridge with rows to start
// from. By default the one shows samples, and the other strips. Beside other tables, a
// model only gives the shape.
func (p *picture) addModelImages(n, strips int) error {
	if p.model == nil || p.series != nil && !(p.carrier() && p.hasRows()) {
		return nil
	}
	if p.given["n"] || p.given["paths"] {
		n, strips = p.n, p.paths
	} else if p.carrier() {
		n = 0
	} else {
		strips = 0
	}
	if len(p.series) > 1 {
		p.note("showing what the bridge makes of the first table, and not the others")
	}
	var err error
	p.series, err = p.fromModel(n, strips, galleryAcross-1)
	return err
}
