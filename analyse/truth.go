package analyse

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/deltasim/deltasim/data"
	"github.com/deltasim/deltasim/estimators/irt"
)

// A metric says where a form's θ has its origin and unit. The zero value is the
// generator's own, which known items keep.
type metric struct {
	population string // "theta" or "reference": whose mean is the origin, and whose SD the unit
	logit      bool   // the unit is instead that in which the mean slope is 1, of any items fitted with a slope of 1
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
// from there to s.
func (m metric) link(t data.Truth, bank irt.Bank, columns []int, s Scale) Scale {
	if m.population == "" || t.Values("theta") == nil {
		return s
	}
	mean, sd := m.moments(t)
	if slopes := t.Values("item.a"); m.logit && slopes != nil {
		var fixed []float64
		for k, j := range columns {
			if bank[k].Model.Rasch() {
				fixed = append(fixed, slopes[j])
			}
		}
		if fixed != nil {
			sd = 1 / average(fixed)
		}
	}
	return s.standardising(mean, sd)
}

// moments returns the true mean and SD of the metric's population. Where the
// generator can't give them, those of the data set's own people stand in.
func (m metric) moments(t data.Truth) (mean, sd float64) {
	population := cmp.Or(m.population, "theta")
	if mean := t.Values(population + "_mean"); mean != nil {
		return mean[0], t.Values(population + "_sd")[0]
	}
	return moments(t.Values("theta"))
}

// moments returns the mean and SD, with the divisor n.
func moments(values []float64) (mean, sd float64) {
	mean, squares := average(values), 0.0
	for _, v := range values {
		squares += (v - mean) * (v - mean)
	}
	return mean, math.Sqrt(squares / float64(len(values)))
}

// average is the mean, added in order. It is NaN for no values.
func average(values []float64) float64 {
	sum := 0.0
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}

// thetaName names the true θ at an occasion, counted from 0.
func thetaName(occasion int) string {
	if occasion == 0 {
		return "theta"
	}
	return "theta_" + strconv.Itoa(occasion+1)
}

// trueTheta returns an Estimand.Truth: θ at an occasion, counted from 0, on the
// form's metric and the given scale. It is nil where the generator has no θ.
func (f *form) trueTheta(schema *data.Schema, occasion int, s Scale) func(data.Truth) []float64 {
	name := thetaName(occasion)
	if !slices.Contains(schema.Truths, name) {
		return nil
	}
	var values []float64
	return func(t data.Truth) []float64 {
		link := f.metric.link(t, f.bank, f.columns, s)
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
		link := f.metric.link(t, f.bank, f.columns, s).differences()
		before, after := t.Values(from), t.Values(to)
		if link == thetaScale && before == nil {
			return after
		}
		values = data.Resize(values, max(len(before), len(after)))
		for i := range values {
			values[i] = after[min(i, len(after)-1)]
			if before != nil {
				values[i] -= before[min(i, len(before)-1)]
			}
		}
		return link.convert(values)
	}
}
