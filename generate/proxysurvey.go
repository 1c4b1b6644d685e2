package generate

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/deltasim/deltasim/data"
	"github.com/deltasim/deltasim/design"
	"github.com/deltasim/deltasim/design/expr"
)

var proxySurveyKind = Kind{
	Name: "proxy-survey", Version: 1, New: func() Settings { return new(ProxySurvey) },
	Doc: "A survey of ageing in which informants answer for the most impaired.",
}

// ProxySurvey is the settings of the generator "proxy-survey". Its fixed values
// are tuned to the figures of Wu et al. (2013); docs/proxy.md has the model.
type ProxySurvey struct {
	Persons        int                      `default:"3000" range:"[1, 1e8]" doc:"The number of people. Each has a row for every wave."`
	Waves          int                      `default:"1" range:"[1, 30]" doc:"The number of interviews."`
	Interval       float64                  `default:"2" range:"(0, 20]" doc:"The years between waves."`
	Decline        float64                  `default:"0.06" range:"[-1, 1]" doc:"The fall in cognition for each year of age, where its SD at one age is about 0.86."`
	ProxyShare     float64                  `default:"0.095" range:"(0, 1)" doc:"The share of the population for whom an informant answers at the first wave."`
	Difficulty     float64                  `default:"0" range:"[-10, 10]" doc:"What to take from the log odds of each right answer. Higher values put more people at the direct tests' floor."`
	InformantBias  *expr.Expr               `default:"0" doc:"Points added to both of an informant's ratings: a number, a distribution, or an expression in years, age, male, black, cognition and dementia."`
	Strata         int                      `default:"52" range:"[1, 1e6]" doc:"The number of strata."`
	Clusters       int                      `default:"2" range:"[2, 1e6]" doc:"The number of clusters in each stratum."`
	ClusterSD      float64                  `default:"0.15" range:"[0, 2]" doc:"The SD of cognition between clusters."`
	WeightSD       float64                  `default:"0.35" range:"[0, 3]" doc:"The SD of the weights' logarithm."`
	ValidationSize int                      `default:"745" range:"[1, inf)" doc:"The number of people who get the gold standard, at the first wave."`
	Selection      ProxySelection           `doc:"The relative chances of selection into the validation subsample."`
	Subgroups      design.Named[*expr.Expr] `doc:"Conditions on wave, years, age, male and black, as in {oldest: age >= 85}. Each gets a true mean."`
}

// ProxySelection is how the validation subsample oversamples the impaired.
type ProxySelection struct {
	Proxy float64 `default:"0.6" range:"(0, inf)" doc:"For people with a proxy."`
	Low   float64 `default:"0.4" range:"(0, inf)" doc:"For those who recall 5 words or fewer in the two tests."`
	Other float64 `default:"0.14" range:"(0, inf)" doc:"For the rest."`
}

var (
	proxyColumns = []string{
		"id", "stratum", "psu", "weight", "wave", "years", "age", "male", "black", "proxy",
		"immediate", "delayed", "tics", "iqcode", "proxy_memory", "validation", "validation_weight", "dementia", "memory",
	}
	proxyMeasured = []string{"weight", "years", "age", "iqcode", "validation_weight", "memory"} // the rest are whole numbers
)

// proxyTable holds a data set's columns, in the order of proxyColumns, and then
// the true values for each row.
type proxyTable struct {
	id, stratum, psu, weight, wave, years, age, male, black, proxy []float64
	immediate, delayed, tics, iqcode, proxyMemory                  []float64
	validation, validationWeight, diagnosis, score                 []float64
	cognition, dementia, memory                                    []float64
}

func (t *proxyTable) columns() [22]*[]float64 {
	return [...]*[]float64{
		&t.id, &t.stratum, &t.psu, &t.weight, &t.wave, &t.years, &t.age, &t.male, &t.black, &t.proxy,
		&t.immediate, &t.delayed, &t.tics, &t.iqcode, &t.proxyMemory, &t.validation, &t.validationWeight, &t.diagnosis, &t.score,
		&t.cognition, &t.dementia, &t.memory,
	}
}

type proxySurvey struct {
	*ProxySurvey
	proxyTable
	schema     data.Schema
	population *proxyPopulation
	bias       quantity
	biases     []float64
}

// Bind implements Settings.
func (s *ProxySurvey) Bind(*data.Worker) (Generator, error) {
	g := &proxySurvey{ProxySurvey: s}
	g.schema = data.Schema{Rows: s.Persons * s.Waves, Survey: data.Survey{Strata: "stratum", Clusters: "psu", Weights: "weight"}}
	for _, name := range proxyColumns {
		c := data.Column{Name: name, Type: data.Integer}
		if slices.Contains(proxyMeasured, name) {
			c.Type = data.Number
		}
		g.schema.Columns = append(g.schema.Columns, c)
	}
	var errs [4]error
	if psus := s.Strata * s.Clusters; s.Persons < psus {
		errs[0] = design.Invalid("persons", "%d strata of %d clusters need at least %d persons", s.Strata, s.Clusters, psus)
	}
	if s.ValidationSize > s.Persons {
		errs[1] = design.Invalid("validation_size", "a validation_size of %d is more than the %d persons", s.ValidationSize, s.Persons)
	}
	g.bias, errs[2] = newQuantity("informant_bias", s.InformantBias, g.schema.Rows, "years", "age", "male", "black", "cognition", "dementia")
	g.population, errs[3] = newProxyPopulation(s)
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	g.schema.Truths = append([]string{"cognition", "dementia", "memory"}, g.population.truth.Names()...)
	return g, nil
}

func (g *proxySurvey) Schema() *data.Schema { return &g.schema }

func (g *proxySurvey) Generate(streams data.Streams, set *data.Set, truth *data.Truth) (err error) {
	g.population.integrate()
	if set.Table == nil {
		set.Table = slices.Clone(g.schema.Columns)
		*truth = append(data.Truth{{Name: "cognition"}, {Name: "dementia"}, {Name: "memory"}}, g.population.truth...)
	}
	for j, values := range g.columns() {
		var c *data.Column
		if j < len(set.Table) {
			c = &set.Table[j]
		} else {
			c = &(*truth)[j-len(set.Table)]
		}
		c.Values = data.Resize(c.Values, g.schema.Rows)
		*values = c.Values
	}
	g.drawPeople(rand.New(streams.Stream("clusters")), rand.New(streams.Stream("persons")))
	if g.biases, err = g.bias.draw(g.biases, g.schema.Rows, streams, g.years, g.age, g.male, g.black, g.cognition, g.dementia); err != nil {
		return err
	}
	g.drawAnswers(rand.New(streams.Stream("answers")), rand.New(streams.Stream("informants")))
	g.drawValidation(rand.New(streams.Stream("validation")))
	return nil
}

func indicator(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// drawPeople fills clusters of nearly equal size. A person keeps one threshold
// for dementia and one for needing a proxy, so that with decline neither remits.
func (g *proxySurvey) drawPeople(clusters, r *rand.Rand) {
	logistic := func() float64 { u := r.Float64(); return math.Log(u / (1 - u)) }
	last, shared := -1, 0.0
	for person := range g.Persons {
		psu := int(int64(person) * int64(g.Strata*g.Clusters) / int64(g.Persons))
		if psu != last {
			last, shared = psu, g.ClusterSD*clusters.NormFloat64()
		}
		above, _ := slices.BinarySearch(ageCDF, r.Float64())
		male, black := indicator(r.Float64() < maleShare), indicator(r.Float64() < blackShare)
		weight := 3000 * math.Exp(g.WeightSD*r.NormFloat64()) * (1 - black*(1-blackWeight))
		own, frailty, reliance, memory := shared+personSD*r.NormFloat64(), logistic(), logistic(), 0.3*r.NormFloat64()
		for wave := range g.Waves {
			i, years := person*g.Waves+wave, float64(wave)*g.Interval
			g.id[i], g.stratum[i], g.psu[i], g.weight[i] = float64(person+1), float64(psu/g.Clusters+1), float64(psu%g.Clusters+1), weight
			g.wave[i], g.years[i], g.age[i], g.male[i], g.black[i] = float64(wave+1), years, float64(youngest+above)+years, male, black
			t := g.meanCognition(g.age[i], male, black) + own
			d := indicator(frailty < dementiaLogOdds(t))
			g.cognition[i], g.dementia[i], g.memory[i] = t, d, meanMemory(t, d)+memory
			g.proxy[i] = indicator(reliance < proxyLogOdds(g.population.proxyIntercept, t, d))
		}
	}
}

// drawAnswers gives each row one instrument. It draws for both, so that under
// common random numbers one person's change of instrument moves no one else.
func (g *proxySurvey) drawAnswers(direct, informant *rand.Rand) {
	nan := math.NaN()
	for i, t := range g.cognition {
		u := [3]float64{direct.Float64(), direct.Float64(), direct.Float64()}
		z := [2]float64{informant.NormFloat64(), informant.NormFloat64()}
		d := g.dementia[i]
		g.immediate[i], g.delayed[i], g.tics[i], g.iqcode[i], g.proxyMemory[i] = nan, nan, nan, nan, nan
		if g.proxy[i] == 1 {
			bias := at(g.biases, i)
			g.iqcode[i] = min(5, max(1, math.Round(16*(3.15-0.15*t+0.5*d+bias+0.45*z[0]))/16))
			g.proxyMemory[i] = min(5, max(1, math.Round(3-0.35*t+0.6*d+bias+0.9*z[1])))
			continue
		}
		recalled := rightAnswers(10, -0.1+0.7*t-0.2*d-g.Difficulty, u[0])
		g.immediate[i] = float64(recalled)
		g.delayed[i] = float64(rightAnswers(recalled, 1+0.7*t-0.5*d-g.Difficulty, u[1]))
		g.tics[i] = float64(rightAnswers(13, 1.8+0.6*t-0.3*d-g.Difficulty, u[2]))
	}
}

// rightAnswers returns the u quantile of the binomial distribution, for small n.
func rightAnswers(n int, logOdds, u float64) (k int) {
	odds := math.Exp(min(logOdds, 40))
	chance, wrong := 1.0, 1/(1+odds)
	for range n {
		chance *= wrong
	}
	for ; k < n && u >= chance; k++ {
		u -= chance
		chance *= odds * (float64(n-k) / float64(k+1))
	}
	return k
}

// drawValidation takes a systematic sample at the first wave, which has exactly
// the wanted size and the stated chances of selection.
func (g *proxySurvey) drawValidation(r *rand.Rand) {
	class := func(i int) int {
		switch {
		case g.proxy[i] == 1:
			return 0
		case g.immediate[i]+g.delayed[i] <= 5:
			return 1
		}
		return 2
	}
	var counts [3]float64
	for i := 0; i < g.schema.Rows; i += g.Waves {
		counts[class(i)]++
	}
	// A class whose chance would exceed 1 is taken whole, and the rest share what is left.
	relative, chances := [3]float64{g.Selection.Proxy, g.Selection.Low, g.Selection.Other}, [3]float64{}
	for range chances {
		wanted, total := float64(g.ValidationSize), 0.0
		for c, n := range counts {
			if chances[c] == 1 {
				wanted -= n
			} else {
				total += n * relative[c]
			}
		}
		for c := range chances {
			if chances[c] < 1 && total > 0 {
				chances[c] = min(1, relative[c]*wanted/total)
			}
		}
	}

	nan, reach := math.NaN(), r.Float64()
	for i := range g.validation {
		g.validation[i], g.validationWeight[i], g.diagnosis[i], g.score[i] = 0, nan, nan, nan
		if g.wave[i] > 1 {
			continue
		}
		chance := chances[class(i)]
		if reach += chance; reach >= 1 {
			reach--
			g.validation[i], g.validationWeight[i], g.diagnosis[i], g.score[i] = 1, g.weight[i]/chance, g.dementia[i], g.memory[i]
		}
	}
}
