package main

import (
	"github.com/deltasim/deltasim/data"
	"github.com/deltasim/deltasim/results"
)

var missedLow = results.Measure{
	Name:  "missed_low",
	Doc:   "Share of intervals that lie wholly below the truth, where a replication has one.",
	Needs: data.HasInterval | data.OnScale | data.HasTruth,
	Best:  results.Lowest,
	Compute: func(c *results.Cell) results.Statistic {
		if !c.Single { // with many units, a row holds only their mean limits
			return results.Statistic{}
		}
		return c.Share(func(r *results.Row) (count, units float64) {
			if r.Upper < r.Truth {
				count = 1
			}
			return count, r.WithInterval
		})
	},
}
