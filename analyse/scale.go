package analyse

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/deltasim/deltasim/data"
	"github.com/deltasim/deltasim/design"
	"github.com/deltasim/deltasim/design/dist"
	"github.com/deltasim/deltasim/estimators/irt"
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

// CheckPrior refuses a prior that was evidently written on the scale, not on θ.
func (s Scale) CheckPrior(path string, d dist.Distribution) error {
	if d != nil && math.Abs(d.Mean()) > 10 && math.Abs(d.Mean()-s.Mean) < 3*s.SD && math.Abs(s.Mean) > 10 {
		return design.Invalid(path, "a prior is on θ, whatever the scale; convert this one to the mean %.3g and the SD %.3g", (d.Mean()-s.Mean)/s.SD, d.StdDev()/s.SD)
	}
	return nil
}

// checkPriors is CheckPrior for the settings prior and post_prior.
func (s *Scaling) checkPriors(pre, post design.Or[dist.Distribution]) error {
	return cmp.Or(s.scale().CheckPrior("prior", pre.Value), s.scale().CheckPrior("post_prior", post.Value))
}

// differences returns the scale of a difference of scores, or of a standard error.
func (s Scale) differences() Scale { return Scale{0, s.SD} }

// slopes returns the scale of an item's slope.
func (s Scale) slopes() Scale { return Scale{0, 1 / s.SD} }

// standardising returns the scale that puts scores with this mean and SD on s.
func (s Scale) standardising(mean, sd float64) Scale { return Scale{s.Mean - s.SD*mean/sd, s.SD / sd} }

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
			if rasch(bank[k].Model) {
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
