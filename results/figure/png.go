package figure

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"image/color"
	"math"

	"github.com/golang/freetype/raster"
	"github.com/klauspost/compress/zlib"
	"golang.org/x/image/math/fixed"
)

const maxPixels = 30e6

// A pngCanvas paints straight into a PNG's scanlines: a byte for "no filter",
// then red, green and blue for each pixel. Package image/png would try five
// filters on each line, which takes longer than all the rest and saves little
// on flat colours.
type pngCanvas struct {
	outliner
	lines      []byte
	stride     int
	scale      float64 // pixels in a point
	colour     color.NRGBA
	rasterizer *raster.Rasterizer
}

func drawPNG(l *layout) (Picture, error) {
	scale := max(1, math.Floor(min(300, math.Sqrt(maxPixels/l.width/l.height)*inch))) / inch
	width, height := int(l.width*scale+1e-6), int(l.height*scale+1e-6) // the page covers every pixel
	c := newPNGCanvas(width, height, scale)
	l.draw(c)
	file, err := c.encode()
	return Picture{file, c.lacking()}, err
}

func newPNGCanvas(width, height int, scale float64) *pngCanvas {
	c := &pngCanvas{lines: make([]byte, height*(1+3*width)), stride: 1 + 3*width, scale: scale, rasterizer: raster.NewRasterizer(width, height)}
	c.rasterizer.UseNonZeroWinding = true
	return c
}

func (c *pngCanvas) encode() ([]byte, error) {
	var pixels bytes.Buffer
	deflate, _ := zlib.NewWriterLevel(&pixels, zlib.BestSpeed) // the level is valid
	_, err := deflate.Write(c.lines)
	err = cmp.Or(err, deflate.Close())
	pair := func(a, b int) []byte {
		return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(a)), uint32(b))
	}
	perMetre := int(math.Round(c.scale * inch / 0.0254))
	file := appendChunk([]byte("\x89PNG\r\n\x1a\n"), "IHDR", append(pair(c.stride/3, len(c.lines)/c.stride), 8, 2, 0, 0, 0)) // 8-bit RGB
	file = appendChunk(file, "pHYs", append(pair(perMetre, perMetre), 1))
	return appendChunk(appendChunk(file, "IDAT", pixels.Bytes()), "IEND", nil), err
}

func appendChunk(file []byte, name string, content []byte) []byte {
	file = binary.BigEndian.AppendUint32(file, uint32(len(content)))
	start := len(file)
	file = append(append(file, name...), content...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[start:]))
}

func (c *pngCanvas) units(length float64) fixed.Int26_6 {
	return fixed.Int26_6(math.Round(64 * c.scale * length))
}

func (c *pngCanvas) point(s step) fixed.Point26_6 {
	return fixed.Point26_6{X: c.units(s.x), Y: c.units(s.y)}
}

func (c *pngCanvas) fill(colour color.NRGBA, p path) {
	for i := 0; i < len(p); i++ {
		switch at := c.point(p[i]); p[i].verb {
		case moveTo:
			c.rasterizer.Start(at)
		case control:
			i++
			c.rasterizer.Add2(at, c.point(p[i]))
		default:
			c.rasterizer.Add1(at)
		}
	}
	c.rasterize(colour)
}

func (c *pngCanvas) stroke(s style, p path) {
	if s.dashes != nil {
		p = dashed(p, s.dashes)
	}
	var lines raster.Path
	var last fixed.Point26_6
	for _, s := range p {
		at := c.point(s)
		if move := at.Sub(last); s.verb == moveTo {
			lines.Start(at)
		} else if max(move.X, -move.X, move.Y, -move.Y) > 8 {
			lines.Add1(at)
		} else {
			continue // an eighth of a pixel has no direction to join by
		}
		last = at
	}
	c.rasterizer.AddStroke(lines, c.units(s.width), raster.ButtCapper, raster.RoundJoiner)
	c.rasterize(s.colour)
}

func (c *pngCanvas) write(l lettering) { c.fill(l.colour, c.outline(l)) }

func (c *pngCanvas) rasterize(colour color.NRGBA) {
	c.colour = colour
	c.rasterizer.Rasterize(c)
	c.rasterizer.Clear()
}

// Paint lays the colour over some runs of pixels.
func (c *pngCanvas) Paint(spans []raster.Span, _ bool) {
	for _, s := range spans {
		run := c.lines[s.Y*c.stride+1:][3*s.X0 : 3*s.X1]
		opacity := int32(s.Alpha * uint32(c.colour.A) / 255) // of 0xffff
		over := func(under, colour uint8) uint8 {
			return under + uint8(((int32(colour)-int32(under))*opacity+1<<15)>>16)
		}
		// A run over one colour, as most long ones are, is its first pixel again and again.
		blended := len(run)
		if len(run) > 48 && (opacity == 0xffff || bytes.Equal(run[3:], run[:len(run)-3])) {
			blended = 3
		}
		for i := 0; i < blended; i += 3 {
			pixel := run[i : i+3]
			pixel[0], pixel[1], pixel[2] = over(pixel[0], c.colour.R), over(pixel[1], c.colour.G), over(pixel[2], c.colour.B)
		}
		for blended < len(run) {
			blended += copy(run[blended:], run[:blended])
		}
	}
}

// dashed cuts lines into dashes. The pattern has the length of a dash, of a gap, and so on.
func dashed(p path, pattern []float64) (dashes path) {
	part, left := 0, 0.0
	for i, to := range p {
		if to.verb == moveTo {
			dashes, part, left = append(dashes, to), 0, pattern[0]
			continue
		}
		from := p[i-1]
		length := math.Hypot(to.x-from.x, to.y-from.y)
		for ; left < length; left += pattern[part%len(pattern)] {
			dashes = append(dashes, step{[]verb{lineTo, moveTo}[part%2], from.x + (to.x-from.x)*left/length, from.y + (to.y-from.y)*left/length})
			part++
		}
		if left -= length; part%2 == 0 {
			dashes = append(dashes, to)
		}
	}
	return dashes
}
