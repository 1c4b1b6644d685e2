package figure

import (
	"cmp"
	"strings"
	"sync"
	"unicode"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// The sizes of text, in points.
const (
	small, normal, large = 7.5, 9, 10.5
	leading              = 1.2 // the height of a line, over the size
)

// typeface is Liberation Sans, whose letters are as wide as Arial's and
// Helvetica's, so that an SVG keeps its layout with any of them.
var typeface = sync.OnceValue(func() *sfnt.Font {
	f, err := sfnt.Parse(liberationsansregular.TTF)
	if err != nil {
		panic(err)
	}
	return f
})

// em is the size at which glyphs are measured: the font's own units.
const em = 2048

// glyph returns a character's glyph, which is 0 if the font lacks it, and its width in ems.
func glyph(buffer *sfnt.Buffer, r rune) (sfnt.GlyphIndex, float64) {
	index, _ := typeface().GlyphIndex(buffer, r)
	advance, err := typeface().GlyphAdvance(buffer, index, em, 0)
	if index == 0 || err != nil {
		return 0, 1
	}
	return index, float64(advance) / em
}

func measure(text string, size float64) (width float64) {
	var buffer sfnt.Buffer
	for _, r := range text {
		_, advance := glyph(&buffer, r)
		width += advance * size
	}
	return width
}

// printable drops what no format can hold.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, text)
}

// fold breaks a text into lines of at most the given width, between words where
// it can, and else after an underscore or a hyphen.
func fold(text string, size, width float64) (lines []string) {
	for paragraph := range strings.Lines(text) {
		current := ""
		for word := range strings.FieldsSeq(printable(paragraph)) {
			if joined := strings.TrimPrefix(current+" "+word, " "); measure(joined, size) <= width {
				current = joined
				continue
			} else if current != "" {
				lines, current = append(lines, current), ""
			}
			for _, r := range word {
				if current != "" && measure(current+string(r), size) > width {
					cut := cmp.Or(strings.LastIndexAny(current, "_-")+1, len(current))
					if cut < len(current)/3 {
						cut = len(current)
					}
					lines, current = append(lines, current[:cut]), current[cut:]
				}
				current += string(r)
			}
		}
		lines = append(lines, current)
	}
	return lines
}

// outlined is a canvas that draws text as shapes, since gonum's PDF garbles all
// that isn't ASCII. It notes the characters that the font lacks.
type outlined struct {
	vg.Canvas
	missing map[rune]bool
}

func (c outlined) FillString(face font.Face, at vg.Point, text string) {
	var buffer sfnt.Buffer
	var path vg.Path
	var last vg.Point
	point := func(p fixed.Point26_6) vg.Point {
		last = vg.Point{X: at.X + vg.Length(p.X)*face.Font.Size/em, Y: at.Y - vg.Length(p.Y)*face.Font.Size/em}
		return last
	}
	for _, r := range text {
		index, advance := glyph(&buffer, r)
		if index == 0 {
			c.missing[r] = true
		}
		outline, _ := typeface().LoadGlyph(&buffer, index, em, nil) // the font is our own
		for _, s := range outline {
			switch s.Op {
			case sfnt.SegmentOpMoveTo:
				path.Move(point(s.Args[0]))
			case sfnt.SegmentOpLineTo:
				path.Line(point(s.Args[0]))
			case sfnt.SegmentOpQuadTo: // as a cubic curve, the only kind that PDF has
				from := last
				control := point(s.Args[0]).Scale(2.0 / 3)
				to := point(s.Args[1])
				path.CubeTo(from.Scale(1.0/3).Add(control), to.Scale(1.0/3).Add(control), to)
			}
		}
		at.X += vg.Length(advance) * face.Font.Size
	}
	if path != nil {
		c.Fill(path)
	}
}
