package generate

import (
	"math"
	"slices"

	"github.com/deltasim/deltasim/data"
	"github.com/deltasim/deltasim/design/dist"
	"github.com/deltasim/deltasim/estimators/mixed"
)

type trajectories struct {
	*Trajectories
	schema       data.Schema
	truths       data.Table
	firstOutcome int         // among the columns
	schedule     [][]float64 // the spline's columns at the scheduled times
	groups       [2]group    // the satisfied, who are everyone if there is no anchor, and the rest
	dropout      quantity

	spline                      [][]float64
	satisfied, effects, chances []float64
	later                       [4][]float64 // what dropout may use, at the visits after the first
}

func (g *trajectories) Schema() *data.Schema { return &g.schema }

func (g *trajectories) Generate(streams data.Streams, set *data.Set, truth *data.Truth) error {
	if set.Table == nil {
		set.Table, *truth = slices.Clone(g.schema.Columns), data.Truth(slices.Clone(g.truths))
		for i := range set.Table {
			set.Table[i].Values = make([]float64, g.schema.Rows)
		}
		for i, c := range *truth {
			if c.Values == nil {
				(*truth)[i].Values = make([]float64, g.Persons)
			}
		}
	}
	g.drawVisits(streams, set.Table)
	g.drawAnchor(streams, set.Table, *truth)
	g.drawScores(streams, set.Table[g.firstOutcome:], *truth)
	return g.drawAbsences(streams, set.Table, truth.Values("last_visit"))
}

// rowStream returns a named stream in which no row's draws move another's.
func rowStream(streams data.Streams, name string) (s dist.Stream) {
	seed := streams.Stream(name)
	s.Seed(seed.Uint64(), seed.Uint64(), 0)
	return s
}

func (g *trajectories) drawVisits(streams data.Streams, t data.Table) {
	stream, id, time := rowStream(streams, "times"), t[0].Values, t[1].Values
	for i := range g.Persons {
		for v, scheduled := range g.Times {
			if v > 0 && g.Jitter > 0 {
				scheduled += g.Jitter * (2*stream.Uniform() - 1)
			}
			id[i*len(g.Times)+v], time[i*len(g.Times)+v] = float64(i+1), scheduled
		}
	}
	g.spline, _ = mixed.Spline(g.spline, time, g.Knots) // Bind has checked the knots
	for piece, c := range t[2:g.firstOutcome] {
		copy(c.Values, g.spline[piece+1])
	}
}

func (g *trajectories) drawAnchor(streams data.Streams, t data.Table, truth data.Truth) {
	stream := rowStream(streams, "satisfied")
	g.satisfied = data.Resize(g.satisfied, g.Persons)
	for i := range g.satisfied {
		if g.satisfied[i] = 1; g.Satisfied != nil && stream.Uniform() >= *g.Satisfied {
			g.satisfied[i] = 0
		}
	}
	if anchor := t.Column("satisfied"); anchor != nil {
		copy(truth.Values("is_satisfied"), g.satisfied)
		for row := range anchor.Values {
			anchor.Values[row] = g.satisfied[row/len(g.Times)]
		}
	}
}

func (g *trajectories) drawScores(streams data.Streams, scores data.Table, truth data.Truth) {
	persons, errors := rowStream(streams, "persons"), rowStream(streams, "errors")
	q, visits, rho := len(g.schedule), len(g.Times), g.ErrorCorrelation
	g.effects = data.Resize(g.effects, q*len(g.Outcomes))
	own := math.Sqrt(1 - rho*rho)
	for i, satisfied := range g.satisfied {
		group := &g.groups[1-int(satisfied)]
		group.effects.Draw(g.effects, 1, &persons)
		for v := range visits {
			var z [2]float64
			errors.Normals(z[:len(g.Outcomes)])
			z[1] = rho*z[0] + own*z[1]
			for j := range g.Outcomes {
				o, row := &g.Outcomes[j].Value, i*visits+v
				scheduled, actual := 0.0, 0.0
				for c, b := range g.effects[j*q:][:q] {
					scheduled, actual = scheduled+b*g.schedule[c][v], actual+b*g.spline[c][row]
				}
				truth[j*visits+v].Values[i] = o.clip(scheduled)
				scores[j].Values[row] = o.record(actual + group.errorSD[j]*z[j])
			}
		}
	}
}

// drawAbsences blanks the scores of the visits that are missed, and of those
// after dropout. lastVisit gets the scheduled time of the last before dropout.
func (g *trajectories) drawAbsences(streams data.Streams, t data.Table, lastVisit []float64) error {
	if err := g.dropoutChances(streams, t); err != nil {
		return err
	}
	leaving, missing := rowStream(streams, "leaving"), rowStream(streams, "missed")
	visits, scores := len(g.Times), t[g.firstOutcome:][:len(g.Outcomes)]
	for i := range g.Persons {
		chances, gone := g.chances, false
		if len(chances) >= visits {
			chances = chances[i*(visits-1):]
		}
		for v, time := range g.Times {
			if v > 0 && g.Dropout != nil && leaving.Uniform() < at(chances, v-1) {
				gone = true
			}
			if !gone {
				lastVisit[i] = time
			}
			if missing.Uniform() < at(g.Missed, v) || gone {
				for j := range scores {
					scores[j].Values[i*visits+v] = math.NaN()
				}
			}
		}
	}
	return nil
}

// dropoutChances sets one chance for all, one for each visit after the first,
// or one for each person and such visit.
func (g *trajectories) dropoutChances(streams data.Streams, t data.Table) (err error) {
	if g.dropout.program == nil {
		g.chances = g.dropout.fixed
		return nil
	}
	visits, time, score := len(g.Times), t[1].Values, t[g.firstOutcome].Values
	for c := range g.later {
		g.later[c] = g.later[c][:0]
	}
	for i, satisfied := range g.satisfied {
		for row := i*visits + 1; row < (i+1)*visits; row++ {
			for c, x := range [...]float64{time[row], score[row-1], score[row], satisfied} {
				g.later[c] = append(g.later[c], x)
			}
		}
	}
	if g.chances, err = g.dropout.draw(g.chances, len(g.later[0]), streams, g.later[:]...); err != nil {
		return err
	}
	return checkChances(g.chances)
}
