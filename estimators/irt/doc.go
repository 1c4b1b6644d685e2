// Package irt draws and scores responses under unidimensional item response
// models.
//
// A [Bank] of items scores one pattern with [Bank.Score], in float64. A [Batch]
// scores many people at once, either to the same bits or, far faster, to within
// 0.001. A [Sampler] draws responses, and [Curves] tabulates items. Every
// function takes items that pass [Item.Validate], and responses that are either
// a category or [Missing].
package irt
