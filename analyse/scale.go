package analyse

import (
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"

	"github.com/deltasim/deltasim/data"
	"github.com/deltasim/deltasim/design"
)

// Scaling is the setting of the scale on which a method reports.
type Scaling struct {
	Scale design.Or[Scale] `oneof:"theta t" doc:"The scale of the results: t for T scores, which are 50 + 10θ, or any {mean, sd}. Priors stay on θ. Left out: θ."`
}

// A Scale is the scores Mean + SD·θ.
type Scale struct {
	Mean float64 `required:"true" doc:"The score at θ = 0."`
	SD   float64 `required:"true" range:"(0, inf)" doc:"The points in one unit of θ."`
}

var thetaScale = Scale{0, 1}

func (s *Scaling) scale() Scale {
	switch {
	case s.Scale.Word == "t":
		return Scale{50, 10}
	case s.Scale.Value.SD > 0:
		return s.Scale.Value
	}
	return thetaScale
}

// differences returns the scale of a difference of scores, or of a standard error.
func (s Scale) differences() Scale { return Scale{0, s.SD} }

// convert puts values of θ on the scale, in place, and returns them.
func (s Scale) convert(values []float64) []float64 {
	if s != thetaScale {
		for i, v := range values {
			values[i] = s.Mean + s.SD*v
		}
	}
	return values
}

// converted is convert on a copy.
func (s Scale) converted(values []float64) []float64 { return s.convert(slices.Clone(values)) }

// A metric says where a form's θ has its origin and unit. The zero value is the
// generator's own, which known items keep.
type metric struct {
	population string // "theta" or "reference": whose mean is the origin, and whose SD the unit
	logit      bool   // the unit is instead that in which the items' mean slope is 1
}

func (s *Items) metric() metric {
	switch {
	case !s.calibrates():
		return metric{}
	case s.Calibrate.Word == "data":
		return metric{"theta", s.Metric == "logit"}
	}
	return metric{"reference", s.Metric == "logit"}
}

// link returns the scale that takes the generator's θ to a form's metric and
// from there to s. Where the generator can't give its population's mean and SD,
// those of the data set's own people stand in.
func (m metric) link(t data.Truth, columns []int, s Scale) Scale {
	theta := t.Values("theta")
	if m.population == "" || theta == nil {
		return s
	}
	var mean, sd float64
	if moments := t.Values(m.population + "_mean"); moments != nil {
		mean, sd = moments[0], t.Values(m.population + "_sd")[0]
	} else {
		mean, sd = stat.PopMeanStdDev(theta, nil)
	}
	if slopes := t.Values("item.a"); m.logit && slopes != nil {
		total := 0.0
		for _, j := range columns {
			total += slopes[j]
		}
		sd = float64(len(columns)) / total
	}
	return Scale{s.Mean - s.SD*mean/sd, s.SD / sd}
}

// trueTheta returns an Estimand.Truth: θ at an occasion, counted from 0, on the
// form's metric and the given scale. It is nil where the generator has no θ.
func (f *form) trueTheta(schema *data.Schema, occasion int, s Scale) func(data.Truth) []float64 {
	name := "theta"
	if occasion > 0 {
		name += "_" + strconv.Itoa(occasion+1)
	}
	if !slices.Contains(schema.Truths, name) {
		return nil
	}
	var values []float64
	return func(t data.Truth) []float64 {
		link := f.metric.link(t, f.columns, s)
		if link == thetaScale {
			return t.Values(name)
		}
		values = link.convert(append(values[:0], t.Values(name)...))
		return values
	}
}

// trueChange is trueTheta for the change between two occasions.
func (f *form) trueChange(schema *data.Schema, p pair, s Scale) func(data.Truth) []float64 {
	// The generator gives each occasion's change from the first. Differences
	// of θ would round a change that lies on the border of a null hypothesis.
	name := func(occasion int) string {
		if occasion == max(schema.Occasions, len(schema.Scores))-1 {
			return "change"
		}
		return "change_" + strconv.Itoa(occasion+1)
	}
	from, to := name(p.pre), name(p.post)
	if !slices.Contains(schema.Truths, to) {
		return nil
	}
	var values []float64
	return func(t data.Truth) []float64 {
		link := f.metric.link(t, f.columns, s).differences()
		before, after := t.Values(from), t.Values(to)
		if link == thetaScale && before == nil {
			return after
		}
		values = data.Resize(values, max(len(before), len(after)))
		for i := range values {
			if values[i] = after[min(i, len(after)-1)]; before != nil {
				values[i] -= before[min(i, len(before)-1)]
			}
		}
		return link.convert(values)
	}
}
