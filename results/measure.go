package results

import "github.com/deltasim/deltasim/data"

// A Measure is one way to judge a method's performance.
type Measure struct {
	Name string
	Doc  string

	// Needs is what a method and the generator must give.
	Needs data.Parts

	// Compute returns the measure for a cell. Where the statistic is not
	// Defined, the summary has no row.
	Compute func(*Cell) Statistic
}

const (
	needsError    = data.HasEstimate | data.OnScale | data.HasTruth
	needsSE       = data.HasEstimate | data.HasSE
	needsInterval = data.HasEstimate | data.HasInterval
	needsVerdict  = data.HasDecision | data.HasTruth
)

// Measures returns the built-in measures, in the order of the summary.
func Measures() []Measure {
	return []Measure{
		{"bias", "Mean of estimate − truth.", needsError, bias},
		{"relative_bias", "Mean of (estimate − truth) / truth.", needsError, relativeBias},
		{"rmsd", "Root of the mean of (estimate − truth)².", needsError, rmsd},
		{"mse", "Mean of (estimate − truth)².", needsError, mse},
		{"mae", "Mean of |estimate − truth|.", needsError, mae},
		{"correlation", "Correlation of estimate and truth, where the truth varies.", needsError, correlation},
		{"mean", "Mean of the estimates.", data.HasEstimate, mean},
		{"median", "Median of the estimates, where a replication has one.", data.HasEstimate, median},
		{"empirical_se", "Standard deviation of the estimates.", data.HasEstimate, empiricalSE},
		{"relative_precision", "Percent gain in precision over the first method, where a replication has one estimate.", data.HasEstimate, relativePrecision},
		{"mean_se", "Mean of the standard errors.", needsSE, meanSE},
		{"model_se", "Root of the mean of the squared standard errors.", needsSE, modelSE},
		{"mean_variance", "Mean of the squared standard errors.", needsSE, meanVariance},
		{"median_variance", "Median of the squared standard errors, where a replication has one.", needsSE, medianVariance},
		{"relative_error_se", "Percent by which model_se exceeds empirical_se.", needsSE, relativeErrorSE},
		{"coverage", "Share of intervals that hold the truth.", needsInterval | needsError, coverage},
		{"bias_eliminated_coverage", "Share of intervals that hold the mean estimate, where a replication has one.", needsInterval, biasEliminatedCoverage},
		{"interval_width", "Mean width of the intervals.", needsInterval, intervalWidth},
		{"type1", "Share flagged, of the units for which the null hypothesis holds.", needsVerdict, type1},
		{"power", "Share flagged, in either direction, of the other units.", needsVerdict, power},
		{"flagged", "Share flagged, of all units.", data.HasDecision, flagged},
		{"flagged_decrease", "Share flagged as a decrease, of all units.", data.HasDecision | data.HasDirection, flaggedDecrease},
		{"flagged_increase", "Share flagged as an increase, of all units.", data.HasDecision | data.HasDirection, flaggedIncrease},
		{"wrong_direction", "Share flagged in the direction opposite to the truth, of the units that power counts.", needsVerdict | data.HasDirection, wrongDirection},
		{"sensitivity", "Share flagged, of the true cases: power under its other name.", needsVerdict, power},
		{"specificity", "Share not flagged, of the others: 1 − type1.", needsVerdict, specificity},
	}
}
