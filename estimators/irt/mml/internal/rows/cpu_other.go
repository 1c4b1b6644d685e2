//go:build !amd64

package rows

const hasAVX = false

var productAVX, addAVX = product, add
