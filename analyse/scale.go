package analyse

import (
	"cmp"
	"math"
	"slices"

	"github.com/deltasim/deltasim/design"
	"github.com/deltasim/deltasim/design/dist"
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
