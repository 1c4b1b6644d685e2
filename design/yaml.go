package design

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

// Limits on a design file, far above real use.
const (
	maxDesignBytes = 2 << 20
	maxNodes       = 200_000 // with aliases expanded
	maxDepth       = 64
)

// A reader turns YAML into nodes.
type reader struct {
	file     string
	fromFlag bool
	nodes    int
	tooLarge bool
	mistakes *Mistakes
}

// read returns nil where the text is no YAML at all.
func (r *reader) read(text []byte) *node {
	start := r.position(&yaml.Node{Line: 1, Column: 1})
	if len(text) > maxDesignBytes {
		r.mistakes.Addf(start, "the file has %d bytes, and a design may have %d", len(text), maxDesignBytes)
		return nil
	}
	// Text pasted from a web page is often indented with no-break spaces.
	if utf8.Valid(text) {
		text = bytes.ReplaceAll(text, []byte("\u00a0"), []byte(" "))
	}
	root := &node{Position: start}
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return root
		} else if err != nil {
			r.syntaxError(text, err)
			return nil
		}
		switch n := r.convert(document.Content[0], 0); {
		case r.tooLarge:
			return nil
		case root.shape == empty:
			root = n
		case n.shape != empty:
			r.mistakes.Addf(n.Position, "a second document starts here; a file holds one design, so remove the --- above")
		}
	}
}

var syntaxLine = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

func (r *reader) syntaxError(text []byte, err error) {
	at, message := &yaml.Node{Line: 1, Column: 1}, err.Error()
	if m := syntaxLine.FindStringSubmatch(message); m != nil {
		line, _ := strconv.Atoi(m[1])
		at.Line, message = max(line, 1), message[len(m[0]):]
	}
	hint := "check the indentation here and on the next line, and put quotes around a value that holds [ ] { } # or a colon"
	// The parser can name the line before the one with the tab.
	for i, line := range bytes.Split(text, []byte("\n")) {
		if i+1 >= at.Line && i <= at.Line && bytes.HasPrefix(bytes.TrimLeft(line, " "), []byte("\t")) {
			at.Line, hint = i+1, "indent with spaces, not tabs"
			break
		}
	}
	r.mistakes.Addf(r.position(at), "this is not valid YAML (%s); %s", message, hint)
}

func (r *reader) position(y *yaml.Node) Position {
	if r.fromFlag {
		return Position{File: r.file}
	}
	return Position{r.file, y.Line, y.Column}
}

func (r *reader) convert(y *yaml.Node, depth int) *node {
	n := &node{Position: r.position(y), flow: y.Style&yaml.FlowStyle != 0}
	if r.nodes++; !r.tooLarge && (r.nodes > maxNodes || depth > maxDepth) {
		r.tooLarge = true
		r.mistakes.Addf(n.Position, "with its aliases expanded, a design may have %d values, nested %d deep; this one has more", maxNodes, maxDepth)
	}
	if r.tooLarge {
		return n
	}
	if y.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(y.Tag, "!!") {
		r.mistakes.Addf(n.Position, `YAML takes a leading ! for a tag; write "not", or put the value in quotes`)
	}
	switch y.Kind {
	case yaml.AliasNode:
		return r.convert(y.Alias, depth+1)
	case yaml.ScalarNode:
		if y.Tag != "!!null" {
			n.shape = scalar
		}
		n.text = strings.TrimSpace(y.Value)
		n.quoted = y.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0
	case yaml.SequenceNode:
		n.shape = list
		content := rejoin(y)
		r.checkCommas(content)
		for _, item := range content {
			n.items = append(n.items, r.convert(item, depth+1))
		}
	case yaml.MappingNode:
		n.shape = mapping
		r.convertMapping(n, rejoin(y), depth+1)
	}
	return n
}

func (r *reader) convertMapping(n *node, content []*yaml.Node, depth int) {
	own := map[string]*node{}
	var merged []*node
	for pair := range slices.Chunk(content, 2) {
		key, value := r.convert(pair[0], depth), r.convert(pair[1], depth)
		switch first := own[key.text]; {
		case r.tooLarge:
			return
		case pair[0].Tag == "!!merge":
			merged = append(merged, value.elements()...)
		case key.shape > scalar:
			r.mistakes.Addf(key.Position, "a key must be a name, not %s", key.describe())
		case first != nil:
			r.mistakes.Addf(key.Position, "%q is given twice, first on line %d; keep one", key.text, first.Line)
		default:
			own[key.text] = key
			n.keys, n.items = append(n.keys, key), append(n.items, value)
		}
	}
	for _, from := range merged {
		if from.shape != mapping {
			r.mistakes.Addf(from.Position, "<< takes a set of keys, not %s", from.describe())
		}
		for i, key := range from.keys {
			if own[key.text] == nil {
				own[key.text] = key
				n.keys, n.items = append(n.keys, key), append(n.items, from.items[i])
			}
		}
	}
}

// rejoin returns a collection's content with the calls mended that YAML split
// at their commas: [uniform(1, 2)] arrives as "uniform(1" and "2)". In a
// mapping, the later pieces arrive as keys without values.
func rejoin(y *yaml.Node) []*yaml.Node {
	if y.Style&yaml.FlowStyle == 0 {
		return y.Content
	}
	width := 1
	if y.Kind == yaml.MappingNode {
		width = 2
	}
	depth := func(s string) int { return strings.Count(s, "(") - strings.Count(s, ")") }
	var content []*yaml.Node
	var pieces []string // of the call that is still open
	open := 0
	for entry := range slices.Chunk(y.Content, width) {
		value := *entry[width-1]
		if open > 0 && entry[0].Kind == yaml.ScalarNode && (width == 1 || value.Value == "" && value.Kind == yaml.ScalarNode) {
			piece := entry[0].Value
			if entry[0].Style != 0 {
				piece = strconv.Quote(piece)
			}
			pieces = append(pieces, piece)
			if open += depth(piece); open <= 0 {
				content[len(content)-1].Value = strings.Join(pieces, ", ")
			}
			continue
		}
		content = append(append(content, entry[:width-1]...), &value)
		if open = 0; value.Kind == yaml.ScalarNode && value.Style == 0 {
			open, pieces = depth(value.Value), []string{value.Value}
		}
	}
	return content
}

var wholeNumber = regexp.MustCompile(`^-?\d+$`)

// checkCommas catches [500, 1,000] and [0,5, 1,5], which YAML reads as more
// numbers than were meant. [5,10,20], with no spaces at all, is fine.
func (r *reader) checkCommas(items []*yaml.Node) {
	spaced, tight := false, 0
	for i := 1; i < len(items); i++ {
		a, b := items[i-1], items[i]
		if a.Line != b.Line || b.Column > a.Column+utf8.RuneCountInString(a.Value)+1 {
			spaced = true
		} else if wholeNumber.MatchString(a.Value) && wholeNumber.MatchString(b.Value) && b.Value[0] != '-' {
			tight = i
			spaced = spaced || len(b.Value) > 1 && b.Value[0] == '0'
		}
	}
	if spaced && tight > 0 {
		a, b := items[tight-1], items[tight]
		r.mistakes.Addf(r.position(a), "%s,%s could be one number or two; write numbers as 1000 and 0.5, with a space after each comma between them", a.Value, b.Value)
	}
}

// encode returns the YAML that reads back as n.
func (n *node) encode() *yaml.Node {
	y := &yaml.Node{Kind: yaml.ScalarNode, Value: n.text}
	switch {
	case n.quoted:
		y.Style = yaml.SingleQuotedStyle
	case n.shape == scalar && n.text == "":
		y.Tag = "!!str"
	case n.shape == list:
		y.Kind = yaml.SequenceNode
	case n.shape == mapping:
		y.Kind = yaml.MappingNode
	}
	flow := n.flow
	n.scalars(func(s *node) { // in [...] or {...}, these would gain quotes, which make them text
		flow = flow && (s.quoted || !strings.ContainsAny(s.text, ",[]{}:?"))
	})
	if flow {
		y.Style = yaml.FlowStyle
	}
	for i, item := range n.items {
		if n.shape == mapping {
			y.Content = append(y.Content, n.keys[i].encode())
		}
		y.Content = append(y.Content, item.encode())
	}
	return y
}

func (n *node) marshal() ([]byte, error) {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(n.encode()), encoder.Close())
	return text.Bytes(), err
}

// with returns a copy of a mapping in which a path of keys has a new value.
func (n *node) with(path []string, value *node) *node {
	if len(path) == 0 {
		return value
	}
	changed := &node{Position: value.Position, shape: mapping}
	if n != nil && n.shape == mapping {
		changed.Position, changed.flow = n.Position, n.flow
		changed.keys, changed.items = slices.Clone(n.keys), slices.Clone(n.items)
	}
	i := slices.Index(changed.keyNames(), path[0])
	if i < 0 {
		i = len(changed.keys)
		changed.keys = append(changed.keys, &node{Position: value.Position, shape: scalar, text: path[0]})
		changed.items = append(changed.items, nil)
	}
	changed.items[i] = changed.items[i].with(path[1:], value)
	return changed
}

// split cuts a dotted path into keys, and keeps whole a key of n that has
// dots of its own, such as a method called "EAP.5".
func (n *node) split(path string) []string {
	key, rest, more := strings.Cut(path, ".")
	if n != nil {
		for _, k := range n.keys {
			if len(k.text) > len(key) && strings.HasPrefix(path+".", k.text+".") {
				key = k.text
				rest, more = strings.CutPrefix(path[len(key):], ".")
			}
		}
	}
	if !more {
		return []string{key}
	}
	return append([]string{key}, n.get(key).split(rest)...)
}
