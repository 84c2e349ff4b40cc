package potential

import "github.com/sbridge/sbridge/sde"

func (m *Model) Grid() sde.Grid { return m.grid() }
