package mml

import "math"

// A prior is a normal distribution on a transform of one parameter.
type prior struct {
	Normal
	of        *parameter
	transform func(x float64) (value, derivative float64)
}

func logSlope(a float64) (value, derivative float64) { return math.Log(a), 1 / a }

// logitGuessing returns the logit of c = sin²(angle).
func logitGuessing(angle float64) (value, derivative float64) {
	return 2 * math.Log(math.Abs(math.Tan(angle))), 4 / math.Sin(2*angle)
}

// deviate returns the parameter in the prior's standard units, and the
// derivative of that.
func (p prior) deviate() (z, derivative float64) {
	value, derivative := p.transform(p.of.value)
	return (value - p.Mean) / p.SD, derivative / p.SD
}

func (m *model) addPrior(p prior) {
	if p.SD > 0 {
		m.priors = append(m.priors, p)
	}
}
