package figure

import (
	"cmp"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"

	"github.com/deltasim/deltasim/results/table"
)

// Lengths, in points.
const (
	inch       = 72
	margin     = 6
	gap        = 9 // between panels
	tickLength = 2.5
	leastWidth = 58  // of a panel
	levelWidth = 120 // at which a level's name is folded
)

// A layout is a chart with a place on the page for everything.
type layout struct {
	*Chart
	x, y                    axis // with their ranges
	width, height           float64
	area                    box // of the panels
	panelWidth, panelHeight float64

	title, caption, warning, xTitle, yTitle []string
	xTicks, yTicks                          []tick
	upright                                 bool    // the labels of x are turned
	columnStrip, rowStrip, panelStrip       float64 // the room for headings
	xLabels                                 float64
	legendColumns                           []float64 // their widths
	legendHeight                            float64
}

func tall(lines []string, size float64) float64 { return float64(len(lines)) * size * leading }

// heading folds a strip's text, before a parenthesis if need be.
func heading(text string, width float64) []string {
	if text = table.Minus(text); len(fold(text, small+0.5, width-4)) > strings.Count(text, "\n")+1 {
		text = strings.ReplaceAll(text, " (", "\n(")
	}
	return fold(text, small+0.5, width-4)
}

func stripHeight(texts []string, width float64) (height float64) {
	for _, text := range texts {
		if text != "" {
			height = max(height, tall(heading(text, width), small+0.5)+4)
		}
	}
	return height
}

func widest(ticks []tick) (width float64) {
	for _, t := range ticks {
		for _, line := range fold(t.text, small, levelWidth) {
			width = max(width, measure(line, small))
		}
	}
	return width
}

// lay lays out a chart, with its title and caption unless it is to be bare.
func (c *Chart) lay(bare bool) *layout {
	l := &layout{Chart: c, x: c.x, y: c.y, width: cmp.Or(c.Width, 7) * inch, panelHeight: 100}
	var xs, ys [][]float64
	c.each(func(_, _ int, p *panel) {
		for _, m := range p.marks {
			xs, ys = append(xs, m.x, m.x2), append(ys, m.y, m.y2)
		}
	})
	l.x.cover(xs)
	l.y.cover(ys)
	// The panels' size and the room for their labels depend on each other, and settle quickly.
	for range 3 {
		l.across()
		l.down(bare)
	}
	l.across()
	return l
}

func (l *layout) across() {
	columns := float64(len(l.panels[0]))
	l.yTicks = l.y.ticks(l.panelHeight, gap/2, func(string) float64 { return small })
	l.yTitle = fold(l.y.title, normal, max(l.area.height, 100))
	l.rowStrip = stripHeight(l.rows, l.panelHeight)
	l.area.left = margin + tall(l.yTitle, normal) + 5 + widest(l.yTicks) + tickLength + 2
	least := float64(leastWidth)
	if !l.x.thin {
		least = max(least, float64(len(l.x.levels))*small*leading)
	}
	around := l.area.left + l.rowStrip + margin + (columns-1)*gap
	l.width = max(cmp.Or(l.Width, 7)*inch, around+columns*least)
	l.panelWidth = (l.width - around) / columns
	l.area.width = columns*(l.panelWidth+gap) - gap

	overhang := gap/2.0 - 1
	if columns == 1 {
		overhang = margin
	}
	l.xTicks = l.x.ticks(l.panelWidth, overhang, func(text string) float64 { return measure(text, small) })
	l.upright = !l.x.thin && l.x.levels != nil && widest(l.xTicks)+3 > l.panelWidth/float64(len(l.x.levels))
	if l.xLabels = tickLength + 2 + small*leading; l.upright {
		l.xLabels = tickLength + 2
		for _, t := range l.xTicks {
			l.xLabels = max(l.xLabels, tickLength+4+measure(t.text, small))
		}
	} else if l.x.bare {
		l.xLabels = 2
	} else if l.x.levels != nil {
		for _, t := range l.xTicks {
			l.xLabels = max(l.xLabels, tickLength+2+tall(fold(t.text, small, levelWidth), small))
		}
	}
}

func (l *layout) down(bare bool) {
	page, rows := l.width-2*margin, float64(len(l.panels))
	if !bare {
		l.title, l.caption = fold(l.Title, large, page), fold(table.Minus(strings.Join(l.Notes, " ")), small, page)
	}
	l.warning, l.xTitle = fold(l.Warning, normal, page), fold(l.x.title, normal, l.area.width)
	var titles []string
	l.each(func(_, _ int, p *panel) { titles = append(titles, p.title) })
	l.columnStrip, l.panelStrip = stripHeight(l.columns, l.panelWidth), stripHeight(titles, l.panelWidth)
	l.layLegend(page)

	l.area.top = margin + padded(tall(l.title, large)) + padded(tall(l.warning, normal)) + l.columnStrip + l.panelStrip
	below := l.xLabels + 2 + tall(l.xTitle, normal) + l.legendHeight + padded(tall(l.caption, small)) + margin
	around := l.area.top + below + (rows-1)*(gap+l.panelStrip)
	if l.panelHeight = max(70, min(0.85*l.panelWidth, 240, 480/rows)); l.aspect > 0 {
		l.panelHeight = l.aspect * l.panelWidth
	} else if l.snug {
		l.panelHeight = l.leastHeight
	}
	if l.Height > 0 {
		l.panelHeight = max(30, (l.Height*inch-around)/rows)
	}
	l.panelHeight = max(l.panelHeight, l.leastHeight)
	if !l.y.thin {
		for _, t := range l.yTicks[:len(l.y.levels)] {
			l.panelHeight = max(l.panelHeight, float64(len(l.y.levels))*(tall(fold(t.text, small, levelWidth), small)+1))
		}
	}
	l.height = around + rows*l.panelHeight
	l.area.height = l.height - below - l.area.top
}

func padded(height float64) float64 {
	if height > 0 {
		return height + 6
	}
	return 0
}

func (l *layout) place(row, column int) box {
	return box{
		l.area.left + float64(column)*(l.panelWidth+gap), l.area.top + float64(row)*(l.panelHeight+gap+l.panelStrip),
		l.panelWidth, l.panelHeight,
	}
}

func (l *layout) draw(canvas vg.Canvas) {
	p := pen{canvas, l.height}
	p.fill(white, p.outline(box{0, 0, l.width, l.height}))
	p.write(l.title, large, ink, margin, margin+tall(l.title, large)/2, 0)
	p.write(l.warning, normal, alarm, margin, margin+padded(tall(l.title, large))+tall(l.warning, normal)/2, 0)
	l.each(func(row, column int, content *panel) { l.drawPanel(p, row, column, content) })
	for column, text := range l.columns {
		in := l.place(0, column)
		drawStrip(p, text, box{in.left, in.top - l.columnStrip, in.width, l.columnStrip})
	}
	for row, text := range l.rows {
		in := box{l.area.right(), l.place(row, 0).top, l.rowStrip, l.panelHeight}
		p.fill(strip, p.outline(in))
		p.writeTurned(-1, heading(text, in.height), small+0.5, ink, in.left+in.width/2, in.top+in.height/2, 0.5)
	}
	p.writeTurned(1, l.yTitle, normal, ink, margin+tall(l.yTitle, normal)/2, l.area.top+l.area.height/2, 0.5)
	top := l.area.bottom() + l.xLabels + 2
	p.write(l.xTitle, normal, ink, l.area.left+l.area.width/2, top+tall(l.xTitle, normal)/2, 0.5)
	l.drawLegend(p, top+tall(l.xTitle, normal)+6)
	p.write(l.caption, small, grey, margin, l.height-margin-tall(l.caption, small)/2, 0)
}

func drawStrip(p pen, text string, in box) {
	if text != "" {
		p.fill(strip, p.outline(in))
		p.write(heading(text, in.width), small+0.5, ink, in.left+in.width/2, in.top+in.height/2, 0.5)
	}
}

func (l *layout) drawPanel(p pen, row, column int, content *panel) {
	in := l.place(row, column)
	x := func(v float64) float64 { return in.left + max(0, min(1, l.x.share(v)))*in.width }
	y := func(v float64) float64 {
		share := max(0, min(1, l.y.share(v)))
		if l.y.levels != nil && !l.y.thin { // names read downwards
			return in.top + share*in.height
		}
		return in.bottom() - share*in.height
	}
	// The labels go on the outermost panels that there are.
	first := !slices.ContainsFunc(l.panels[row][:column], func(p *panel) bool { return p != nil })
	last := !slices.ContainsFunc(l.panels[row+1:], func(row []*panel) bool { return row[column] != nil })
	var lines, ticks vg.Path
	for _, t := range l.xTicks {
		if lines = p.trace(lines, x(t.at), in.top, x(t.at), in.bottom()); !last {
			continue
		}
		ticks = p.trace(ticks, x(t.at), in.bottom(), x(t.at), in.bottom()+tickLength)
		if text := fold(t.text, small, levelWidth); l.upright {
			p.writeTurned(1, []string{t.text}, small, grey, x(t.at), in.bottom()+tickLength+2, 1)
		} else {
			p.write(text, small, grey, x(t.at), in.bottom()+tickLength+1+tall(text, small)/2, 0.5)
		}
	}
	for _, t := range l.yTicks {
		if lines = p.trace(lines, in.left, y(t.at), in.right(), y(t.at)); first {
			ticks = p.trace(ticks, in.left-tickLength, y(t.at), in.left, y(t.at))
			p.write(fold(t.text, small, levelWidth), small, grey, in.left-tickLength-2, y(t.at), 1)
		}
	}
	if l.ramp == nil {
		p.stroke(style{colour: grid, width: 0.5}, lines)
	}
	p.stroke(style{colour: grey, width: 0.5}, ticks)
	for _, m := range slices.SortedStableFunc(slices.Values(content.marks), func(a, b mark) int { return cmp.Compare(a.geometry, b.geometry) }) {
		p.mark(&m, in, x, y)
	}
	drawStrip(p, content.title, box{in.left, in.top - l.panelStrip, in.width, l.panelStrip})
	p.stroke(style{colour: rim, width: 0.5}, p.outline(in))
}
