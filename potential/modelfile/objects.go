package modelfile

// These are the objects of a file, for both reading and writing. A member may be absent
// from a file if it is tagged omitempty.
type (
	fileObject struct {
		Format  string        `json:"format"`
		Version int           `json:"version"`
		Columns []string      `json:"columns,omitempty"`
		Shape   []int         `json:"shape,omitempty"`
		Missing []string      `json:"missing,omitempty"`
		Frame   frameObject   `json:"frame"`
		Process processObject `json:"process"`
		Source  string        `json:"source"`
		Mixture mixtureObject `json:"mixture"`
		Kinds   []kindObject  `json:"kinds,omitempty"`
		Fit     *fitObject    `json:"fit,omitempty" decode:"lenient"`
	}
	chainObject struct {
		Format    string         `json:"format"`
		Version   int            `json:"version"`
		Columns   []string       `json:"columns,omitempty"`
		Missing   []string       `json:"missing,omitempty"`
		Frame     frameObject    `json:"frame"`
		Times     []float64      `json:"times"`
		Bend      float64        `json:"bend"`
		Steps     []bridgeObject `json:"steps"`
		Backward  []bridgeObject `json:"backward"`
		Snapshots []bridgeObject `json:"snapshots,omitempty"`
	}
	bridgeObject struct {
		Process processObject `json:"process"`
		Mixture mixtureObject `json:"mixture"`
		Kinds   []kindObject  `json:"kinds,omitempty"`
		Fit     *fitObject    `json:"fit,omitempty" decode:"lenient"`
	}
	frameObject struct {
		Center   []float64   `json:"center"`
		Scale    []float64   `json:"scale"`
		Basis    [][]float64 `json:"basis,omitempty"`
		Residual float64     `json:"residual,omitempty"`
	}
	processObject struct {
		B     float64   `json:"b"`
		M     []float64 `json:"m"`
		Sigma any       `json:"sigma"` // a diagonal, or rows
		T     float64   `json:"T"`
	}
	mixtureObject struct {
		LogWeights  []float64     `json:"log_weights"`
		Means       [][]float64   `json:"means"`
		Variances   [][]float64   `json:"variances,omitempty"`
		Covariances [][][]float64 `json:"covariances,omitempty"`
	}
	kindObject struct {
		Levels        []string        `json:"levels,omitempty"`
		Latin1        bool            `json:"latin1,omitempty"` // each character of a level stands for one byte
		Values        []float64       `json:"values,omitempty"`
		Probabilities [][]float64     `json:"probabilities,omitempty"`
		Reach         []float64       `json:"reach,omitempty"`
		Step          float64         `json:"step,omitempty"`
		Low           *float64        `json:"low,omitempty"`
		High          *float64        `json:"high,omitempty"`
		Map           *mapObject      `json:"map,omitempty"`
		Relation      *relationObject `json:"relation,omitempty"`
	}
	mapObject struct {
		Values []float64 `json:"values"`
		Scores []float64 `json:"scores"`
	}
	relationObject struct {
		Columns      []int     `json:"columns,omitempty"`
		Coefficients []float64 `json:"coefficients,omitempty"`
		Constant     float64   `json:"constant"`
		Tolerance    float64   `json:"tolerance"`
	}
	fitObject struct {
		Rows        int              `json:"rows"`
		SourceRows  int              `json:"source_rows,omitempty"`
		Objective   string           `json:"objective"`
		Loss        *float64         `json:"loss,omitempty"`
		Iterations  int              `json:"iterations"`
		Converged   bool             `json:"converged"`
		Stop        string           `json:"stop"`
		HeldOutLoss *float64         `json:"held_out_loss,omitempty"`
		HeldOut     *quantilesObject `json:"held_out,omitempty"`
		Detector    *detectorObject  `json:"detector,omitempty"`
		Growth      *growthObject    `json:"growth,omitempty"`
	}
	growthObject struct {
		Exponent float64 `json:"exponent"`
		Offset   float64 `json:"offset"`
	}
	detectorObject struct {
		Center      []float64         `json:"center"`
		Scale       []float64         `json:"scale"`
		Prototypes  [][]float64       `json:"prototypes,omitempty"`
		Shares      []float64         `json:"shares,omitempty"`
		Variance    float64           `json:"variance,omitempty"`
		Closenesses *quantilesObject  `json:"closenesses,omitempty"`
		Ranks       []quantilesObject `json:"ranks"`
	}
	quantilesObject struct {
		Probabilities []float64 `json:"probabilities"`
		Scores        []float64 `json:"scores"`
		Gaps          int       `json:"gaps,omitempty"`
	}
)
