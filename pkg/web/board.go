package web

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strconv"

	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/tool"
)

const (
	// columnPreviewSize bounds each column of the whole board, and columnPageSize a column that is shown alone.
	columnPreviewSize = 12
	columnPageSize    = 48
)

// filterParams are the query parameters that select tasks.
var filterParams = []string{"query", "priority", "type", "assignee", "milestone", "parent", "overdue"}

type boardView struct {
	Filter      task.Filter
	FilterError string
	IsFiltered  bool
	Priorities  []option
	Types       []option

	// With IsSingleColumn, there is either Questions or one of Columns.
	Questions      *column
	Columns        []*column
	IsSingleColumn bool
	BoardURL       string // the whole board, with the same filter
	IsEmpty        bool

	OverdueCount, AssignedCount int
}

type column struct {
	Name, Heading, EmptyText string
	Status                   task.Status
	Count, MoreCount         string // MoreCount is empty on the last page
	Cards                    []*card
	MoreURL                  string
}

func (r *pageRequest) buildBoardView(ctx context.Context) (*boardView, error) {
	filterQuery, selected := r.getFilterQuery(), r.query.Get("column")
	view := &boardView{Filter: parseFilter(filterQuery), IsFiltered: len(filterQuery) > 0, IsSingleColumn: selected != ""}
	view.Priorities, view.Types = listOptions(priorities, view.Filter.Priority), listOptions(types, view.Filter.Type)
	view.BoardURL = formatURL(filterQuery, url.Values{"view": {"board"}})
	if view.IsSingleColumn {
		view.Filter.Limit, view.Filter.Cursor = columnPageSize, r.query.Get("cursor")
	}
	pages, err := r.pool.ListColumns(ctx, view.Filter)
	if _, isRejection := errors.AsType[*tool.ParamError](err); isRejection {
		_, view.FilterError = describeError(ctx, err)
		return view, nil
	} else if err != nil {
		return nil, err
	}

	view.IsEmpty = true
	newColumn := func(c column, page task.Page) *column {
		if view.IsSingleColumn && selected != c.Name {
			return nil
		}
		suffix := ""
		if view.Filter.Query != "" && page.More == view.Filter.Limit { // the search stopped counting
			suffix = "+"
		}
		if c.Count = strconv.Itoa(len(page.Tasks)+page.More) + suffix; page.More > 0 {
			c.MoreCount = strconv.Itoa(page.More) + suffix
		}
		c.MoreURL = formatURL(filterQuery, url.Values{"column": {c.Name}, "cursor": {page.Cursor}})
		for i := range page.Tasks {
			c.Cards, view.IsEmpty = append(c.Cards, r.newCard(&page.Tasks[i])), false
		}
		return &c
	}
	view.Questions = newColumn(column{Name: "questions", Heading: "Needs your answer"}, pages.Questions)
	view.Columns = slices.DeleteFunc([]*column{
		newColumn(column{Name: "in-progress", Heading: "In progress", Status: task.StatusInProgress, EmptyText: "Nobody is working on a task."}, pages.InProgress),
		newColumn(column{Name: "ready", Heading: "Ready", Status: task.StatusReady, EmptyText: "No task is ready to start."}, pages.Ready),
		newColumn(column{Name: "blocked", Heading: "Blocked", Status: task.StatusPending, EmptyText: "No task is blocked."}, pages.Blocked),
		newColumn(column{Name: "done", Heading: "Done lately", Status: task.StatusDone, EmptyText: "No task is finished yet."}, pages.Closed),
	}, func(c *column) bool { return c == nil })

	if view.OverdueCount, err = r.countTasks(ctx, task.Filter{Overdue: true}); err != nil {
		return nil, err
	}
	if view.AssignedCount, err = r.countTasks(ctx, task.Filter{Assignee: task.Me}); err != nil {
		return nil, err
	}
	return view, nil
}

func (r *pageRequest) getFilterQuery() url.Values {
	filterQuery := url.Values{}
	for _, param := range filterParams {
		if value := r.query.Get(param); value != "" {
			filterQuery.Set(param, value)
		}
	}
	return filterQuery
}

func parseFilter(query url.Values) task.Filter {
	return task.Filter{
		Query: query.Get("query"), Priority: task.Priority(query.Get("priority")), Type: task.Type(query.Get("type")),
		Assignee: query.Get("assignee"), Milestone: query.Get("milestone"), Parent: query.Get("parent"),
		Overdue: query.Has("overdue"), Limit: columnPreviewSize,
	}
}

// formatURL returns a relative URL with the parameters of both base and extra.
func formatURL(base, extra url.Values) string {
	maps.Copy(extra, base)
	return "?" + extra.Encode()
}
