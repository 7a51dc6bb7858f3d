package cli

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/timeutil"
)

// fieldFlags are the flags that add and edit share.
type fieldFlags struct {
	flags              *pflag.FlagSet
	input              task.CreateInput // lacks the fields below
	priority, taskType string
	due, notBefore     string
	subtaskTitles      []string
}

func (f *fieldFlags) addFlags(o *globalOptions, command *cobra.Command) {
	flags, in := command.Flags(), &f.input
	f.flags, flags.SortFlags = flags, false
	flags.StringVar(&in.Description, "description", "", "what to do and why, as `text`")
	flags.StringVar(&f.priority, "priority", "", "the `level`: low, medium or high")
	flags.StringVar(&f.taskType, "type", "", "the `kind`: feature, bug, refactor, chore or research")
	flags.StringVar(&in.Milestone, "milestone", "", "the milestone's `name`")
	flags.StringVar(&in.Assignee, "assignee", "", "reserve it for this `caller`, or for me")
	flags.StringVar(&f.due, "due", "", "the deadline: a `time` such as friday, 5pm, 2d or 2027-03-01")
	flags.StringVar(&f.notBefore, "not-before", "", "block it until this `time`")
	flags.StringVar(&in.Question, "question", "", "block it until this `question` is answered")
	flags.StringVar(&in.Parent, "parent", "", "make it a subtask of this `task`")
	flags.StringSliceVar(&in.DependsOn, "after", nil, "make it depend on these `tasks`")
	flags.StringArrayVar(&f.subtaskTitles, "subtask", nil, "add a subtask with this `title` (repeatable)")
	flags.StringArrayVar(&in.AcceptanceCriteria, "criterion", nil, "an acceptance criterion's `text` (repeatable)")
	flags.StringArrayVar(&in.Steps, "step", nil, "a step's `text` (repeatable)")
	flags.StringArrayVar(&in.Context, "context", nil, "background `text` (repeatable)")
	flags.StringArrayVar(&in.Constraints, "constraint", nil, "a constraint's `text` (repeatable)")
	flags.StringArrayVar(&in.OutOfScope, "out-of-scope", nil, "`text` on what to leave out (repeatable)")
	flags.StringArrayVar(&in.Verification, "verification", nil, "`text` on how to check it (repeatable)")
	flags.StringArrayVar(&in.EdgeCases, "edge-case", nil, "an edge case's `text` (repeatable)")
	flags.StringArrayVar(&in.Links, "link", nil, "a `URL` (repeatable)")
	registerFlagCompletions(o, command)
}

// getCreateInput returns the values of the flags. Times are read in the machine's zone.
func (f *fieldFlags) getCreateInput(now time.Time) (task.CreateInput, error) {
	in := f.input
	in.Priority, in.Type = task.Priority(strings.ToLower(f.priority)), task.Type(strings.ToLower(f.taskType))
	for _, title := range f.subtaskTitles {
		in.Subtasks = append(in.Subtasks, task.CreateInput{Title: title})
	}
	var errs []error
	parseFlag := func(name, value string, isEndOfDay bool) (parsed time.Time) {
		if f.flags.Changed(name) {
			var err error
			if parsed, err = timeutil.ParseDeadline(value, now, nil, isEndOfDay); err != nil {
				errs = append(errs, fmt.Errorf("--%s: %w", name, err))
			}
		}
		return parsed
	}
	in.Due, in.NotBefore = parseFlag("due", f.due, true), parseFlag("not-before", f.notBefore, false)
	return in, errors.Join(errs...)
}

// getUpdate returns an update of the fields whose flags are set.
func (f *fieldFlags) getUpdate(now time.Time) (task.Update, error) {
	in, err := f.getCreateInput(now)
	return task.Update{
		Title:              getIfSet(f.flags, "title", in.Title),
		Description:        getIfSet(f.flags, "description", in.Description),
		Priority:           getIfSet(f.flags, "priority", in.Priority),
		Type:               getIfSet(f.flags, "type", in.Type),
		Milestone:          getIfSet(f.flags, "milestone", in.Milestone),
		Assignee:           getIfSet(f.flags, "assignee", in.Assignee),
		Due:                getIfSet(f.flags, "due", in.Due),
		NotBefore:          getIfSet(f.flags, "not-before", in.NotBefore),
		Question:           getIfSet(f.flags, "question", in.Question),
		Parent:             getIfSet(f.flags, "parent", in.Parent),
		AcceptanceCriteria: getIfSet(f.flags, "criterion", in.AcceptanceCriteria),
		Steps:              getIfSet(f.flags, "step", in.Steps),
		Context:            getIfSet(f.flags, "context", in.Context),
		Constraints:        getIfSet(f.flags, "constraint", in.Constraints),
		OutOfScope:         getIfSet(f.flags, "out-of-scope", in.OutOfScope),
		Verification:       getIfSet(f.flags, "verification", in.Verification),
		EdgeCases:          getIfSet(f.flags, "edge-case", in.EdgeCases),
		Links:              getIfSet(f.flags, "link", in.Links),
		DependsOn:          in.DependsOn,
		Subtasks:           in.Subtasks,
	}, err
}

// getIfSet returns a pointer to value if the named flag is on the command line, and otherwise nil.
func getIfSet[T any](flags *pflag.FlagSet, name string, value T) *T {
	if !flags.Changed(name) {
		return nil
	}
	return &value
}
