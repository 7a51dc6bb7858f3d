package importer

import (
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// getMarkdownParser returns a parser for block structure only, since inline text is imported verbatim.
var getMarkdownParser = sync.OnceValue(func() parser.Parser {
	var parsers []util.PrioritizedValue[parser.BlockParser]
	for priority, blockParser := range []parser.BlockParser{ // in goldmark's default order
		parser.NewSetextHeadingParser(), parser.NewThematicBreakParser(), parser.NewListParser(), parser.NewListItemParser(),
		parser.NewCodeBlockParser(), parser.NewATXHeadingParser(), parser.NewFencedCodeBlockParser(),
		parser.NewBlockquoteParser(), parser.NewHTMLBlockParser(), parser.NewParagraphParser(),
	} {
		parsers = append(parsers, util.Prioritized(blockParser, priority))
	}
	return parser.New(parser.WithDefaultParsers(false), parser.WithBlockParsers(parsers...))
})

// A document is parsed Markdown, addressed by line index.
type document struct {
	content     string
	root        ast.Node
	lineOffsets []int // ends with len(content)
}

func parseDocument(content string) *document {
	d := &document{content: content, root: getMarkdownParser().ParseStringSource(content), lineOffsets: []int{0}}
	for line := range strings.Lines(content) {
		d.lineOffsets = append(d.lineOffsets, d.lineOffsets[len(d.lineOffsets)-1]+len(line))
	}
	return d
}

func (d *document) getLineCount() int { return len(d.lineOffsets) - 1 }

// getLines returns the lines with indexes from start up to, but excluding, end.
func (d *document) getLines(start, end int) string {
	return d.content[d.lineOffsets[start]:d.lineOffsets[max(start, end)]]
}

// findStartLine returns the index of the first line of a block.
func (d *document) findStartLine(block ast.Node) int {
	offset := block.Pos()
	if lines := getSourceLines(block); offset < 0 && len(lines) > 0 {
		offset = lines[0].Start
	}
	return d.findLine(offset)
}

// findLine returns the index of the line that contains offset.
func (d *document) findLine(offset int) int {
	nextIndex, _ := slices.BinarySearch(d.lineOffsets, max(offset, 0)+1)
	return min(nextIndex, d.getLineCount()) - 1
}

// getTextLines returns the lines of a paragraph or heading, without markers and indentation.
func (d *document) getTextLines(block ast.Node) []string {
	var lines []string
	for _, segment := range getSourceLines(block) {
		lines = append(lines, strings.TrimSpace(d.content[segment.Start:segment.Stop]))
	}
	return lines
}

// getSourceLines returns the lines of a leaf block other than fenced code and comments, which hold no items.
func getSourceLines(node ast.Node) []text.Segment {
	switch block := node.(type) {
	case *ast.HTMLBlock:
		if block.HTMLBlockKind >= ast.HTMLBlockKind6 { // the earlier kinds include <pre> and comments
			return block.Value.Segments()
		}
	case *ast.CodeBlock:
		if block.CodeBlockKind == ast.CodeBlockKindIndented {
			return block.Value.Segments()
		}
	case ast.BlockNode:
		return block.Source()
	}
	return nil
}

// removeIndentation trims content, and removes the indentation of its first non-blank line from the others.
func removeIndentation(content string) string {
	leadingSpace := content[:len(content)-len(strings.TrimLeft(content, " \t\n"))]
	indentation := leadingSpace[strings.LastIndexByte(leadingSpace, '\n')+1:]
	return strings.ReplaceAll(strings.TrimSpace(content), "\n"+indentation, "\n")
}

// splitFrontMatter returns the text between the leading "---" lines, the number of its first line, and the remainder.
func splitFrontMatter(content string) (frontMatter string, firstLine int, body string, found bool) {
	match := frontMatterPattern().FindStringSubmatchIndex(content)
	if match == nil {
		return "", 0, content, false
	}
	return content[match[2]:match[3]], countLines(content, match[2]), content[match[1]:], true
}

var frontMatterPattern = compileLazily(`\A\s*---[ \t]*\n((?s:.*?\n)??)---[ \t]*(?:\n|\z)`)
