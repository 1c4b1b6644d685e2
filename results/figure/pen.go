package figure

import (
	"cmp"
	"image/color"
	"math"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// A pen draws on a canvas in points from its top left corner.
type pen struct {
	vg.Canvas
	height float64
}

type box struct{ left, top, width, height float64 }

func (b box) right() float64  { return b.left + b.width }
func (b box) bottom() float64 { return b.top + b.height }

func (p pen) at(x, y float64) vg.Point { return vg.Point{X: vg.Length(x), Y: vg.Length(p.height - y)} }

// trace adds a line through x₁, y₁, x₂, y₂ and so on to a path.
func (p pen) trace(path vg.Path, xy ...float64) vg.Path {
	path.Move(p.at(xy[0], xy[1]))
	for i := 2; i < len(xy); i += 2 {
		path.Line(p.at(xy[i], xy[i+1]))
	}
	return path
}

func (p pen) outline(b box) vg.Path {
	path := p.trace(nil, b.left, b.top, b.right(), b.top, b.right(), b.bottom(), b.left, b.bottom())
	path.Close()
	return path
}

func (p pen) stroke(s style, path vg.Path) {
	if path == nil {
		return
	}
	var dashes []vg.Length
	for _, d := range s.dashes {
		dashes = append(dashes, vg.Length(d))
	}
	p.SetColor(s.colour)
	p.SetLineWidth(vg.Length(s.width))
	p.SetLineDash(dashes, 0)
	p.Stroke(path)
}

func (p pen) fill(colour color.NRGBA, path vg.Path) {
	if path != nil {
		p.SetColor(colour)
		p.Fill(path)
	}
}

// shapes holds regular polygons of about equal area: their corners, the turn of
// the first, and their radius. They are a disc, a triangle, a square, a diamond
// and a triangle upside down.
var shapes = [][3]float64{{16, 0, 1}, {3, 0, 1.4}, {4, 0.125, 1.2}, {4, 0, 1.3}, {3, 0.5, 1.4}}

// symbol adds a point's shape to a path.
func (p pen) symbol(path vg.Path, s style, x, y float64) vg.Path {
	shape := shapes[s.shape%len(shapes)]
	var xy []float64
	for corner := range int(shape[0]) {
		sin, cos := math.Sincos(2 * math.Pi * (shape[1] + float64(corner)/shape[0]))
		xy = append(xy, x+s.width*shape[2]*sin, y-s.width*shape[2]*cos)
	}
	path = p.trace(path, xy...)
	path.Close()
	return path
}

// write draws lines of text, centred on y. Anchor is the share of each that lies before x.
func (p pen) write(lines []string, size float64, colour color.NRGBA, x, y, anchor float64) {
	p.SetColor(colour)
	face := font.Face{Font: font.Font{Size: vg.Length(size)}, Face: typeface()}
	for i, line := range lines {
		baseline := y + (float64(i)-float64(len(lines)-1)/2)*size*leading + 0.35*size
		if line = printable(line); line != "" {
			p.FillString(face, p.at(x-anchor*measure(line, size), baseline), line)
		}
	}
}

// writeTurned is write, turned about (x, y) by a quarter anticlockwise (1) or clockwise (-1).
func (p pen) writeTurned(turn float64, lines []string, size float64, colour color.NRGBA, x, y, anchor float64) {
	p.Push()
	p.Translate(p.at(x, y))
	p.Rotate(turn * math.Pi / 2)
	pen{p.Canvas, 0}.write(lines, size, colour, 0, 0, anchor)
	p.Pop()
}

// mark draws one mark in a panel. The functions place a value on the page.
func (p pen) mark(m *mark, in box, x, y func(float64) float64) {
	var path vg.Path
	switch m.geometry {
	case tiles:
		for i := range m.x {
			// Tiles overlap a little, or a screen would show seams.
			left, top := min(x(m.x[i]), x(m.x2[i])), min(y(m.y[i]), y(m.y2[i]))
			right, bottom := min(in.right(), max(x(m.x[i]), x(m.x2[i]))+0.4), min(in.bottom(), max(y(m.y[i]), y(m.y2[i]))+0.4)
			p.fill(m.colour, p.outline(box{left, top, right - left, bottom - top}))
		}
	case band:
		for from, to := range runs(m.x, m.y, m.y2) {
			var xy []float64
			for i := from; i < to; i++ {
				xy = append(xy, x(m.x[i]), y(m.y[i]))
			}
			for i := to - 1; i >= from; i-- {
				xy = append(xy, x(m.x[i]), y(m.y2[i]))
			}
			path = p.trace(path, xy...)
			path.Close()
		}
		p.fill(m.colour, path)
	case rule:
		for _, v := range m.x {
			path = p.trace(path, x(v), in.top, x(v), in.bottom())
		}
		for _, v := range m.y {
			path = p.trace(path, in.left, y(v), in.right(), y(v))
		}
		p.stroke(m.style, path)
	case segments: // which may be infinite, as a one-sided interval is
		for i := range m.x {
			if xy := []float64{x(m.x[i]), y(m.y[i]), x(m.x2[i]), y(m.y2[i])}; finite(xy...) {
				path = p.trace(path, xy...)
			}
		}
		p.stroke(m.style, path)
	case line:
		var lone vg.Path
		for from, to := range runs(m.x, m.y) {
			var xy []float64
			for i := from; i < to; i++ {
				xy = append(xy, x(m.x[i]), y(m.y[i]))
			}
			if to == from+1 {
				lone = p.symbol(lone, m.style, xy[0], xy[1])
			} else {
				path = p.trace(path, xy...)
			}
		}
		p.stroke(m.style, path)
		p.fill(m.colour, lone)
	case points:
		for i := range m.x {
			if finite(m.x[i], m.y[i]) {
				path = p.symbol(path, m.style, x(m.x[i]), y(m.y[i]))
			}
		}
		p.fill(m.colour, path)
	case label:
		room := in.width - 2
		if m.room > 0 {
			room = x(m.x[0]+m.room/2) - x(m.x[0]-m.room/2) - 1.5
		}
		if size := min(small, room/measure(cmp.Or(m.widest, m.text), 1)); size >= 5.5 || m.room == 0 {
			width := measure(m.text, size)
			p.write([]string{m.text}, size, m.colour, max(in.left+0.75, min(x(m.x[0])-m.anchor*width, in.right()-width-0.75)), y(m.y[0]), 0)
		}
	}
}

// runs yields each stretch in which all the columns are finite.
func runs(columns ...[]float64) func(func(from, to int) bool) {
	return func(yield func(int, int) bool) {
		from := 0
		for i := range len(columns[0]) + 1 {
			whole := i < len(columns[0])
			for _, c := range columns {
				whole = whole && finite(c[i])
			}
			if !whole {
				if i > from && !yield(from, i) {
					return
				}
				from = i + 1
			}
		}
	}
}
