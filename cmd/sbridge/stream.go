package main

import (
	"github.com/sbridge/sbridge/cmd/internal/flow"
)

// stream computes a flow, writes it, and passes on its notes.
func (c *call) stream(f flow.Flow, to destination) error {
	out, err := c.create(to.path)
	if err != nil {
		return err
	}
	progress := func(rows int64) { c.progress("%d rows", rows) }
	if out == output(c.stdout) && isTerminal(c.stdout.dst) {
		progress = nil
	}
	f.Layout.Format = to.format
	incomplete, err := f.Write(c.ctx, out, progress)
	if err != nil {
		return err
	}
	if f.Rows != nil {
		c.passOn(f.Rows)
	}
	if f.Paired != nil {
		c.passOn(f.Paired.Reader)
	}
	if incomplete > 0 {
		c.note("%s", f.DescribeIncomplete(incomplete))
	}
	return out.Commit()
}
