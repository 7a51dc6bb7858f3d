package render

import (
	"fmt"
	"time"

	"github.com/agenda/agenda/internal/text"
)

const mermaidStyles = `  classDef pending fill:#f3f4f6,stroke:#9ca3af,color:#111827
  classDef ready fill:#dbeafe,stroke:#2563eb,color:#111827
  classDef in_progress fill:#fef3c7,stroke:#d97706,color:#111827
  classDef done fill:#dcfce7,stroke:#16a34a,color:#111827
  classDef cancelled fill:#ffffff,stroke:#9ca3af,color:#6b7280,stroke-dasharray:4
`

// FormatMermaid returns a flowchart with an arrow from each task to its dependents, and a dotted one to its parent.
func FormatMermaid(plan Plan) string {
	nodes := []byte("flowchart TD\n")
	var edges []byte
	for _, t := range plan {
		nodes = fmt.Appendf(nodes, "  t%d[\"%s\"]:::%s\n", t.Number, formatMermaidLabel(t), t.Status)
		for _, dependency := range t.Dependencies {
			edges = fmt.Appendf(edges, "  t%d --> t%d\n", dependency.Number, t.Number)
		}
		if t.Parent != nil {
			edges = fmt.Appendf(edges, "  t%d -.-> t%d\n", t.Number, t.Parent.Number)
		}
	}
	return string(nodes) + string(edges) + mermaidStyles
}

func formatMermaidLabel(t *Task) string {
	label := text.EscapeMermaid(t.Title)
	addLine := func(isShown bool, line string) {
		if isShown {
			label += "<br>" + text.EscapeMermaid(line)
		}
	}
	progress := t.formatProgress()
	addLine(progress != "", progress+" done")
	if !t.isClosed() {
		addLine(t.Question != "", "waits for an answer")
		addLine(t.Assignee != "", "assigned to "+t.Assignee)
		addLine(t.IsDeferred, "not before "+t.NotBefore.Format(time.DateOnly))
		addLine(!t.Due.IsZero() && !t.IsOverdue, "due "+t.Due.Format(time.DateOnly))
		addLine(t.IsOverdue, "overdue since "+t.Due.Format(time.DateOnly))
	}
	return label
}
