module example.com/extend

go 1.26.8

require github.com/deltasim/deltasim v0.0.0

replace github.com/deltasim/deltasim => ../..
