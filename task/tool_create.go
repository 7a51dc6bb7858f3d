package task

import (
	"context"

	"github.com/agenda/agenda/tool"
)

func (t *toolset) declareCreate() tool.Spec[CreateInput] {
	return tool.Spec[CreateInput]{
		Description: "Create a task that someone could do without this chat, or a whole plan with subtasks.",
		Effect:      tool.EffectAdd,
		Params:      t.declareCreateParams(),
		Check:       t.checkWith(func(tx *transaction, in *CreateInput) { tx.createTask(in) }),
		Run: func(ctx context.Context, in *CreateInput) (reply string, err error) {
			p, err := t.getPool(ctx)
			if err != nil {
				return "", err
			}
			err = p.update(ctx, func(tx *transaction) {
				n := tx.createTask(in)
				if reply = "Task created with id: " + n.ID; n.children.Len() > 0 {
					reply = string(tx.appendCreated([]byte(reply), n))
				}
			})
			return reply, err
		},
	}
}

func (t *toolset) declareCreateParams() []tool.Param[CreateInput] {
	type input = CreateInput
	params := make([]tool.Param[input], 0, len(fields)+4)
	for _, field := range fields {
		param, _ := field.declareParams(&t.limits, t.Location)
		params = append(params, param)
	}
	return append(params,
		tool.String("key", "Short unique name, usable as id", func(in *input) *string { return &in.Key }).AcceptNumber(),
		tool.IDs("depends_on", "Keys or ids to finish first", func(in *input) *[]string { return &in.DependsOn }).Alias("dependencies").AcceptNumber(),
		tool.ID("parent", "Key or id", func(in *input) *string { return &in.Parent }).Alias("parent_id").AcceptNumber(),
		tool.Objects("subtasks", "Max 200. Items take all these parameters", t.declareSubtask("title", "key", "depends_on"),
			func(in *input) *[]input { return &in.Subtasks }),
	)
}

func (t *toolset) declareSubtask(schema ...string) tool.Item[CreateInput] {
	return tool.Item[CreateInput]{Params: t.declareCreateParams, Schema: schema, Shorthand: "title"}
}

// appendCreated names parent's new subtasks in the order of the call, with each one's own subtasks in parentheses.
func (tx *transaction) appendCreated(b []byte, parent *node) []byte {
	return tx.appendCreatedChildren(append(b, "\nSubtasks created: "...), parent)
}

func (tx *transaction) appendCreatedChildren(b []byte, parent *node) []byte {
	separator := ""
	for c := parent.children.Seek(0, tx.GetFirstSequenceNumber()); c.Valid(); c.Next() {
		b, separator = appendAll(b, separator, tx.getShortID(c.Value())), " "
		if c.Value().children.Len() > 0 {
			b = append(tx.appendCreatedChildren(append(b, " ("...), c.Value()), ')')
		}
	}
	return b
}
