package web

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/agenda/agenda/internal/render"
	"github.com/agenda/agenda/task"
)

// maxRelationCount bounds each list of related tasks.
const maxRelationCount = 50

type taskView struct {
	*card
	Title, Description, History string // in full
	IsClosed                    bool
	Lists                       []textList
	Links                       []link
	Facts                       []fact

	ContentControls, PropertyControls  []control
	Subtasks, Dependencies, Dependents relatedTasks
	Activity                           []activityItem // newest first
}

type textList struct {
	Label             string
	Items             []string
	IsOrdered, IsCode bool
}

// A link with any scheme but http or https is shown as text.
type link struct {
	URL   string
	IsWeb bool
}

type fact struct{ Label, Value string }

type relatedTasks struct {
	Links     []taskLink
	MoreCount int
}

type activityItem struct {
	Person                  *person
	Action, Text, Age, Time string
}

func (r *pageRequest) buildTaskView(ctx context.Context) (*taskView, error) {
	t, err := r.pool.GetTask(ctx, r.query.Get("task"))
	if err != nil {
		return nil, err
	}
	relations, err := r.pool.ListRelations(ctx, t.ID, maxRelationCount)
	if err != nil {
		return nil, err
	}
	activity, err := r.pool.ListActivity(ctx, t.ID, time.Time{})
	if err != nil {
		return nil, err
	}
	view := &taskView{
		card: r.newCard(&t), Title: t.Title, Description: t.Description, History: t.History,
		IsClosed: isClosed(t.Status), Lists: listTextLists(&t), Facts: r.listFacts(&t),
		ContentControls: r.listControls(&t, listContentFields()), PropertyControls: r.listControls(&t, listPropertyFields()),
		Subtasks:     newRelatedTasks(relations.Subtasks),
		Dependencies: newRelatedTasks(relations.Dependencies),
		Dependents:   newRelatedTasks(relations.Dependents),
	}
	for _, address := range t.Links {
		view.Links = append(view.Links, link{address, strings.HasPrefix(address, "https://") || strings.HasPrefix(address, "http://")})
	}
	for i, a := range slices.Backward(activity) {
		if a.Kind == task.ActivityClaimed && i > 0 && activity[i-1].Time.Equal(a.Time) {
			continue // it is a part of the start or the takeover before it
		}
		view.Activity = append(view.Activity, activityItem{newPerson(a.Caller), describeActivity(a), a.Text, r.formatAge(a.Time), r.FormatLocalTime(a.Time)})
	}
	return view, nil
}

func listTextLists(t *task.Task) []textList {
	return slices.DeleteFunc([]textList{
		{Label: "Acceptance criteria", Items: t.AcceptanceCriteria},
		{Label: "Steps", Items: t.Steps, IsOrdered: true},
		{Label: "Context", Items: t.Context},
		{Label: "Constraints", Items: t.Constraints},
		{Label: "Out of scope", Items: t.OutOfScope},
		{Label: "Verification", Items: t.Verification, IsCode: true},
		{Label: "Edge cases", Items: t.EdgeCases},
	}, func(list textList) bool { return len(list.Items) == 0 })
}

// listFacts returns the fields that the pool maintains.
func (c clock) listFacts(t *task.Task) (facts []fact) {
	addTime := func(label string, at time.Time) {
		if !at.IsZero() {
			facts = append(facts, fact{label, c.FormatLocalTime(at)})
		}
	}
	addTime("Created", t.CreatedAt)
	addTime("Updated", t.UpdatedAt)
	addTime("Started", t.StartedAt)
	addTime("Claim ends", t.ClaimExpiresAt)
	addTime("Closed", t.ClosedAt)
	if t.TimeSpent > 0 {
		facts = append(facts, fact{"Time spent", render.FormatDuration(t.TimeSpent)})
	}
	return append(facts, fact{"Id", t.ID})
}

func (c clock) listControls(t *task.Task, fields []field) (controls []control) {
	for _, f := range fields {
		controls = append(controls, f.newControl(t, c))
	}
	return controls
}

func newRelatedTasks(page task.Page) relatedTasks {
	related := relatedTasks{MoreCount: page.More}
	for i := range page.Tasks {
		related.Links = append(related.Links, linkToTask(&page.Tasks[i]))
	}
	return related
}

func describeActivity(a task.Activity) string {
	switch a.Kind {
	case task.ActivityStatus:
		return map[task.Status]string{
			task.StatusReady: "made it ready", task.StatusInProgress: "started it", task.StatusDone: "finished it", task.StatusCancelled: "cancelled it",
		}[a.Status]
	case task.ActivityTakenOver:
		return "took it over from " + a.PreviousOwner
	case task.ActivityEdited:
		labels := make([]string, len(a.Fields))
		for i, param := range a.Fields {
			labels[i] = strings.ToLower(getLabel(param))
		}
		return "edited " + strings.Join(labels, ", ")
	case task.ActivityNote:
		return "added a note"
	case task.ActivityAnswered:
		return "answered"
	}
	return string(a.Kind) + " it"
}
