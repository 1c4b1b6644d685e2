package irt

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// A density is a prior with the landmarks that quadrature needs.
// They are quantiles, since a heavy-tailed prior may have no moments.
type density struct {
	Prior
	support, bulk, body [2]float64 // leaving out 0, 10⁻⁷ and 10⁻³ on each side
	median              float64
	scale               float64 // the standard deviation, if the prior is normal
	normal              bool
	top                 float64 // the log density at the median

	resolved map[float64]bool // by width of panel
	rules    map[envelope]priorRule
}

func newDensity(p Prior) *density {
	if p == nil {
		return nil
	}
	if h, ok := p.(*Histogram); ok {
		p = &Histogram{slices.Clone(h.Nodes), slices.Clone(h.Weights)}
	} else if p.StdDev() == 0 {
		p = &Histogram{[]float64{p.Mean()}, []float64{1}}
	}
	d := &density{
		Prior:   p,
		support: [2]float64{p.Quantile(0), p.Quantile(1)},
		bulk:    [2]float64{p.Quantile(1e-7), p.Quantile(1 - 1e-7)},
		body:    [2]float64{p.Quantile(1e-3), p.Quantile(1 - 1e-3)},
		median:  p.Quantile(0.5),
		scale:   (p.Quantile(0.75) - p.Quantile(0.25)) / (2 * distuv.UnitNormal.Quantile(0.75)),
	}
	d.top = p.LogProb(d.median)
	// A normal prior is known by its shape, whatever its type.
	normal := math.Abs(p.StdDev()/d.scale-1) < 1e-9
	for _, z := range [...]float64{-20, -2, -0.5, 1, 3, 20} {
		normal = normal && math.Abs(p.LogProb(d.median+z*d.scale)-d.top+z*z/2) < 1e-9*z*z
	}
	d.normal = normal
	return d
}

// stale reports whether p is a histogram that has changed since d was made of it.
func (d *density) stale(p Prior) bool {
	now, ok := p.(*Histogram)
	if !ok {
		return false
	}
	then := d.Prior.(*Histogram)
	return !slices.Equal(now.Nodes, then.Nodes) || !slices.Equal(now.Weights, then.Weights)
}

// LogProb returns the log density.
func (d *density) LogProb(theta float64) float64 {
	if d.normal {
		z := (theta - d.median) / d.scale
		return d.top - z*z/2
	}
	return d.Prior.LogProb(theta)
}

// derivatives returns the first two derivatives of the log density, by
// differences that stay inside the support.
func (d *density) derivatives(theta float64) (d1, d2 float64) {
	if d.normal {
		d2 = -1 / (d.scale * d.scale)
		return d2 * (theta - d.median), d2
	}
	h := 1e-4 * d.scale
	x := min(max(theta, d.support[0]+2*h), d.support[1]-2*h)
	below, above := d.LogProb(x-h), d.LogProb(x+h)
	d2 = (above - 2*d.LogProb(x) + below) / (h * h)
	return (above-below)/(2*h) + d2*(theta-x), d2
}

// smooth reports whether the log density is gently curved from one point to
// another, with no jump, kink or narrow peak. An eighth difference shows those.
func (d *density) smooth(from, to float64) bool {
	var y [9]float64
	empty := true
	for i := range y {
		y[i] = d.LogProb(from + (to-from)*(1e-9+float64(i)*(1-2e-9)/8))
		empty = empty && math.IsInf(y[i], -1)
	}
	for order := 1; order < len(y) && !empty; order++ {
		for i := range len(y) - order {
			y[i] = y[i+1] - y[i]
			if order == 2 && !(math.Abs(y[i]) <= panelSDs*panelSDs/64) {
				return false
			}
		}
	}
	return empty || math.Abs(y[0]) < 1e-4
}

// resolvedBy reports whether nodes this far apart miss no feature of the log
// density inside its support.
func (d *density) resolvedBy(step float64) bool {
	if _, discrete := d.Prior.(*Histogram); discrete || d.normal {
		return d.normal
	}
	width := math.Exp2(math.Ceil(2*math.Log2(2*step)) / 2)
	return remember(&d.resolved, width, func() bool {
		end := min(d.bulk[1], d.median+maxLattice*width/2)
		for from := max(d.bulk[0], d.median-maxLattice*width/2); from < end; from += width {
			if !d.smooth(from, min(from+width, end)) {
				return false
			}
		}
		return true
	})
}

// remember returns the value cached under key, computing it if need be. It
// empties a cache that has grown large.
func remember[K comparable, V any](cache *map[K]V, key K, compute func() V) V {
	v, ok := (*cache)[key]
	if !ok {
		if len(*cache) == 0 || len(*cache) >= 128 {
			*cache = map[K]V{}
		}
		v = compute()
		(*cache)[key] = v
	}
	return v
}
