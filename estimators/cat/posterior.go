package cat

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/deltasim/deltasim/estimators/irt"
	"github.com/deltasim/deltasim/internal/buffer"
	"github.com/deltasim/deltasim/internal/vec"
)

// A posterior holds the tables of the rules that integrate over θ. A person's
// posterior is a mass at each node, and sums to 1. It serves only to rank items.
type posterior struct {
	prior irt.Prior // nil until the tables hold the current items
	step  float64
	nodes []float64
	start []float64 // the prior's masses
	small float64   // the mass of a node that isn't worth a row of work

	columns     []int     // where each item's categories begin, and the last one's end
	probability []float64 // a row for each node, and a column for each category
	information []float64 // a row for each node, and a column for each item

	mass, moment, weights, p []float64
}

const (
	maxNodes = 2048
	tiny     = 1e-140 // the least mass or probability, so that no product is a denormal
)

func (g *posterior) prepare(t *Test, c *curves) {
	prior := t.prior()
	scale := (prior.Quantile(0.75) - prior.Quantile(0.25)) / 1.349 // a normal prior's SD

	// The midpoint rule needs a step of about the narrowest posterior's SD.
	items, peak := float64(len(c.bank)), c.sharpness*c.sharpness/3 // about the most that an item can inform
	if t.MaxItems > 0 {
		items = min(items, float64(t.MaxItems))
	}
	if t.TargetSE > 0 {
		items = min(items, max(float64(t.MinItems), 2/(t.TargetSE*t.TargetSE*peak)+1))
	}
	step := min(1.2/math.Sqrt(items*peak+1/(scale*scale)), 0.8/c.sharpness)
	if g.small = 1e-7; c.exact {
		step, g.small = step/2, 1e-14
	}
	// A density that ends abruptly converges only as the square of the step.
	if !math.IsInf(prior.Quantile(0), 0) || !math.IsInf(prior.Quantile(1), 0) {
		step /= 4
	}
	if prior != g.prior || step != g.step {
		g.prior, g.step = prior, step
		g.layNodes(c, scale)
		g.tabulate(c)
	}
}

// layNodes covers the prior, as far into a heavy tail as any item can tell, and
// the items, to which the answers may pull a posterior.
func (g *posterior) layNodes(c *curves, scale float64) {
	g.nodes, g.start = g.nodes[:0], g.start[:0]
	if h, ok := g.prior.(*irt.Histogram); ok {
		g.nodes, g.start = append(g.nodes, h.Nodes...), append(g.start, h.Weights...)
	} else {
		median, far, near := g.prior.Quantile(0.5), 15/c.weakest, 4/c.sharpness
		low := max(g.prior.Quantile(g.small), min(c.thresholds[0]-far, median-8*scale))
		high := min(g.prior.Quantile(1-g.small), max(c.thresholds[1]+far, median+8*scale))
		low = max(min(low, max(c.thresholds[0]-near, median-40*scale)), g.prior.Quantile(0))
		high = min(max(high, min(c.thresholds[1]+near, median+40*scale)), g.prior.Quantile(1))
		n := min(math.Ceil((high-low)/g.step), maxNodes)
		for q := 0.5; q < n; q++ {
			theta := low + (high-low)*q/n
			g.nodes, g.start = append(g.nodes, theta), append(g.start, math.Exp(g.prior.LogProb(theta)))
		}
	}
	total := 0.0
	for _, w := range g.start {
		total += w
	}
	normalise(g.start, total)
}

func (g *posterior) tabulate(c *curves) {
	g.columns = append(g.columns[:0], 0)
	for j := range c.bank {
		g.columns = append(g.columns, g.columns[j]+c.bank[j].Categories())
	}
	width := vec.Padded(g.columns[len(c.bank)])
	g.mass, g.moment = buffer.Resize(g.mass, width), buffer.Resize(g.moment, width)
	g.probability, g.information = buffer.Resize(g.probability, len(g.nodes)*width), buffer.Resize(g.information, len(g.nodes)*c.width)
	clear(g.probability)
	for q, theta := range g.nodes {
		c.compute(g.information[q*c.width:][:c.width], theta)
		for j := range c.bank {
			g.p = c.bank[j].Probabilities(g.p, theta)
			for k, p := range g.p {
				g.probability[q*width+g.columns[j]+k] = max(p, tiny)
			}
		}
	}
}

func normalise(masses []float64, total float64) {
	scale := 1 / total
	for q, w := range masses {
		if masses[q] = w * scale; masses[q] < tiny {
			masses[q] = tiny
		}
	}
}

// update applies Bayes's rule to an answer.
func (g *posterior) update(masses []float64, item int, answer uint8) {
	column, width, total := g.probability[g.columns[item]+int(answer):], len(g.mass), 0.0
	for q := range masses {
		masses[q] *= column[q*width]
		total += masses[q]
	}
	normalise(masses, total)
}

// bulk leaves out a posterior's far tails, and returns its first node that counts.
func (g *posterior) bulk(masses []float64) (from int, bulk []float64) {
	to := len(masses)
	for masses[from] < g.small {
		from++
	}
	for masses[to-1] < g.small {
		to--
	}
	return from, masses[from:to]
}

// weighInformation sets dst to the posterior mean of each item's information.
func (g *posterior) weighInformation(dst, masses []float64) {
	from, masses := g.bulk(masses)
	vec.WeighRows(dst, g.information[from*len(dst):], masses)
}

// explainedVariance sets dst to the variance of the next posterior mean, over the
// answers to each item. By the law of total variance, the item with the most of
// this leaves the least expected posterior variance.
func (g *posterior) explainedVariance(dst, masses []float64) {
	from, masses := g.bulk(masses)
	nodes, rows := g.nodes[from:][:len(masses)], g.probability[from*len(g.mass):]
	mean := floats.Dot(masses, nodes)
	g.weights = buffer.Resize(g.weights, len(masses))
	for q, w := range masses {
		g.weights[q] = w * (nodes[q] - mean)
	}
	vec.WeighRows(g.mass, rows, masses)
	vec.WeighRows(g.moment, rows, g.weights)
	for j, end := range g.columns[1:] {
		sum := 0.0
		for k := g.columns[j]; k < end; k++ {
			sum += g.moment[k] / g.mass[k] * g.moment[k]
		}
		dst[j] = sum
	}
}
