package mml

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"

	"github.com/deltasim/deltasim/estimators/irt/mml/internal/rows"
)

// expect is the E step. It adds each pattern's posterior to the expected counts
// of its answers, and returns the log-likelihood with the stand-ins.
func (l *likelihood) expect() float64 {
	clear(l.expected)
	l.byRho.sum, l.byRho.squares = 0, 0
	total := 0.0
	for i := range l.sample.patterns {
		p := &l.sample.patterns[i]
		switch {
		case !p.answered(post):
			total += p.people * l.expectOne(p, pre)
		case !p.answered(pre):
			total += p.people * l.expectOne(p, post)
		default:
			total += p.people * l.expectPair(p)
		}
		if i < l.sample.observed {
			l.logLik = total
		}
	}
	return total
}

// expectOne integrates over one trait, and returns the pattern's log probability.
func (l *likelihood) expectOne(p *pattern, occasion int) float64 {
	answers, n := l.sample.answers(p, occasion), len(l.grid.z)
	for {
		w := p.window[occasion]
		posterior := l.posterior[occasion][w.lo:w.hi]
		sum, logScale := product(posterior, l.grid.weights[w.lo:w.hi], l.probability[w.lo:], answers, n)
		if l.follow(&p.window[occasion], posterior, sum) {
			rows.Add(l.expected[w.lo:], posterior, p.people/sum, answers, n)
			return math.Log(sum) + logScale
		}
	}
}

// expectPair integrates over two correlated traits. With each occasion's
// likelihood as a vector, the pattern's probability is L₁ᵀ pair L₂.
func (l *likelihood) expectPair(p *pattern) float64 {
	n := len(l.grid.z)
	for {
		w := p.window
		var own, posterior [2][]float64
		var logScale, sum float64
		for o := range own {
			own[o], posterior[o] = l.partner[o][w[o].lo:w[o].hi], l.posterior[o][w[o].lo:w[o].hi]
			_, scale := product(own[o], l.grid.ones[w[o].lo:w[o].hi], l.probability[w[o].lo:], l.sample.answers(p, o), n)
			logScale += scale
		}
		// weigh sets dst to own[o] times the other occasion's likelihood,
		// carried over by a matrix, and returns its sum.
		weigh := func(dst, matrix []float64, o int) float64 {
			other := 1 - o
			gonum.Implementation{}.Dgemv(blas.NoTrans, len(dst), len(own[other]), 1, matrix[w[o].lo*n+w[other].lo:], n, own[other], 1, 0, dst, 1)
			return rows.Product(dst, dst, own[o], []int32{0}, 0)
		}
		covered := true
		for o := range own {
			sum = weigh(posterior[o], l.grid.pair, o)
			covered = l.follow(&p.window[o], posterior[o], sum) && covered
		}
		if !covered {
			continue
		}
		for o := range own {
			rows.Add(l.expected[w[o].lo:], posterior[o], p.people/sum, l.sample.answers(p, o), n)
		}
		score := weigh(posterior[pre], l.grid.pairSlope, pre) / sum
		l.byRho.sum += p.people * score
		l.byRho.squares += p.people * score * score
		return math.Log(sum) + logScale
	}
}

// product sets dst to src times the answers' rows of a table, divided by
// exp(logScale) to keep it from underflow, and returns its sum.
func product(dst, src, table []float64, answers []int32, stride int) (sum, logScale float64) {
	const small = 1e-80
	// Most patterns can take many answers between rescalings. With each at
	// least floor, any can take a few.
	for _, batch := range [...]int{64, 3} {
		from, left := src, answers
		logScale = 0
		for {
			n := min(batch, len(left))
			sum = rows.Product(dst, from, table, left[:n], stride)
			from, left = dst, left[n:]
			if !(sum > 1e-250) {
				break
			}
			if sum < small {
				for q := range dst {
					dst[q] /= sum
				}
				sum, logScale = 1, logScale+math.Log(sum)
			}
			if len(left) == 0 {
				return sum, logScale
			}
		}
	}
	return sum, logScale
}

// follow moves a window after its posterior, and reports whether it covered it.
// A log-concave posterior that is negligible at both ends is so beyond them.
func (l *likelihood) follow(w *span, posterior []float64, sum float64) bool {
	if l.multimodal {
		return true
	}
	// The gap between the two keeps windows still, and the likelihood smooth,
	// once the steps are small.
	const tooHigh, negligible = 1e-7, 3e-9
	was, last := *w, len(posterior)-1
	grow := rows.Width * (1 + len(posterior)/(4*rows.Width))
	if posterior[0] >= tooHigh*sum {
		w.lo = max(w.lo-grow, 0)
	}
	if posterior[last] >= tooHigh*sum {
		w.hi = min(w.hi+grow, len(l.grid.z))
	}
	if *w != was {
		return false
	}
	lo, hi := 0, last
	for lo < last && posterior[lo] < negligible*sum {
		lo++
	}
	for hi > lo && posterior[hi] < negligible*sum {
		hi--
	}
	w.lo += max(lo-1, 0) / rows.Width * rows.Width
	w.hi -= max(last-hi-1, 0) / rows.Width * rows.Width
	return true
}
