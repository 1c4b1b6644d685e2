// Package rows has the two inner loops of an E step, which gather from and add
// to chosen rows of a table. Row r starts at table[r*stride]. The length of src
// must be a multiple of Width, and every row must reach that far: the assembly
// doesn't check.
package rows

//go:generate go run -C gen . -out ../rows_amd64.s -stubs ../stubs_amd64.go -pkg rows

// Width is the number of values that the loops take at a time.
const Width = 8

// Product sets dst to src times each of the rows, value by value, and returns
// the sum of dst. dst may be src.
func Product(dst, src, table []float64, rows []int32, stride int) float64 {
	if hasAVX {
		return productAVX(dst, src, table, rows, stride)
	}
	return product(dst, src, table, rows, stride)
}

// Add adds scale × src to each of the rows.
func Add(table, src []float64, scale float64, rows []int32, stride int) {
	if hasAVX {
		addAVX(table, src, scale, rows, stride)
		return
	}
	add(table, src, scale, rows, stride)
}

func product(dst, src, table []float64, rows []int32, stride int) float64 {
	var s0, s1, s2, s3 float64
	for q := 0; q < len(src); q += 4 {
		p0, p1, p2, p3 := src[q], src[q+1], src[q+2], src[q+3]
		for _, r := range rows {
			t := (*[4]float64)(table[int(r)*stride+q:])
			p0, p1, p2, p3 = p0*t[0], p1*t[1], p2*t[2], p3*t[3]
		}
		dst[q], dst[q+1], dst[q+2], dst[q+3] = p0, p1, p2, p3
		s0, s1, s2, s3 = s0+p0, s1+p1, s2+p2, s3+p3
	}
	return (s0 + s2) + (s1 + s3)
}

func add(table, src []float64, scale float64, rows []int32, stride int) {
	for q := 0; q < len(src); q += 4 {
		p0, p1, p2, p3 := scale*src[q], scale*src[q+1], scale*src[q+2], scale*src[q+3]
		for _, r := range rows {
			t := (*[4]float64)(table[int(r)*stride+q:])
			t[0], t[1], t[2], t[3] = t[0]+p0, t[1]+p1, t[2]+p2, t[3]+p3
		}
	}
}
