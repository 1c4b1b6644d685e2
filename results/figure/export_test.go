package figure

import (
	"fmt"
	"image/color"
	"math"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/recorder"
)

// A proofreader is a canvas that keeps the box of each text.
type proofreader struct {
	recorder.Canvas
	origin vg.Point
	turn   float64
	texts  []string
	boxes  []vg.Rectangle
}

func (p *proofreader) Translate(to vg.Point) { p.origin = to }
func (p *proofreader) Rotate(turn float64)   { p.turn = turn }
func (p *proofreader) Pop()                  { p.origin, p.turn = vg.Point{}, 0 }

func (p *proofreader) FillString(face font.Face, at vg.Point, text string) {
	sin, cos := math.Sincos(p.turn)
	place := func(x, y vg.Length) vg.Point {
		return p.origin.Add(vg.Point{X: x*vg.Length(cos) - y*vg.Length(sin), Y: x*vg.Length(sin) + y*vg.Length(cos)})
	}
	size := face.Font.Size
	a, b := place(at.X, at.Y-0.2*size), place(at.X+vg.Length(measure(text, float64(size))), at.Y+0.75*size)
	p.texts = append(p.texts, text)
	p.boxes = append(p.boxes, vg.Rectangle{Min: vg.Point{X: min(a.X, b.X), Y: min(a.Y, b.Y)}, Max: vg.Point{X: max(a.X, b.X), Y: max(a.Y, b.Y)}})
}

// Faults lists the labels that are clipped or cover each other, and the panels and axes that are empty.
func (c *Chart) Faults() (faults []string) {
	l, p := c.lay(false), new(proofreader)
	l.draw(p)
	for i, a := range p.boxes {
		if !(a.Min.X >= 0 && a.Min.Y >= 0 && float64(a.Max.X) <= l.width && float64(a.Max.Y) <= l.height) {
			faults = append(faults, fmt.Sprintf("%q is clipped", p.texts[i]))
		}
		for j, b := range p.boxes[:i] {
			if min(a.Max.X, b.Max.X) > max(a.Min.X, b.Min.X) && min(a.Max.Y, b.Max.Y) > max(a.Min.Y, b.Min.Y) {
				faults = append(faults, fmt.Sprintf("%q covers %q", p.texts[i], p.texts[j]))
			}
		}
	}
	if len(l.xTicks) == 0 && !l.x.bare || len(l.yTicks) == 0 {
		faults = append(faults, "an axis has no ticks")
	}
	c.each(func(row, column int, p *panel) {
		if len(p.marks) == 0 {
			faults = append(faults, fmt.Sprintf("panel %d, %d is empty", row, column))
		}
	})
	return faults
}

// A Curve is a line of a panel, with the top of its band.
type Curve struct{ X, Y, Top []float64 }

// Curves returns a panel's lines and reference levels.
func (c *Chart) Curves(row, column int) (curves []Curve, levels []float64) {
	var top []float64
	for _, m := range c.panels[row][column].marks {
		switch m.geometry {
		case band:
			top = m.y2
		case line:
			curves = append(curves, Curve{m.x, m.y, top})
		case rule:
			levels = append(levels, m.y...)
		}
	}
	return curves, levels
}

// Spans returns the ends of a panel's segments or tiles, mark by mark.
func (c *Chart) Spans(row, column int) (all [][][4]float64) {
	for _, m := range c.panels[row][column].marks {
		if m.geometry == segments || m.geometry == tiles {
			var spans [][4]float64
			for i := range m.x {
				spans = append(spans, [4]float64{m.x[i], m.y[i], m.x2[i], m.y2[i]})
			}
			all = append(all, spans)
		}
	}
	return all
}

// Colours returns the legend.
func (c *Chart) Colours() map[string]color.NRGBA {
	colours := map[string]color.NRGBA{}
	for _, k := range c.keys {
		colours[k.name] = k.colour
	}
	return colours
}
