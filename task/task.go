// Package task gives an agent a task list: plans with subtasks, dependencies,
// dates, questions, claims and a progress log.
//
// A [Pool] holds the tasks of one conversation or project and enforces every
// rule. [Tools] exposes it to a model, and its methods give the host the same
// operations and a few more. [NewPool] keeps the tasks in memory, where
// [Pool.Save] and [Pool.Load] move them to and from a file. [OpenPool] keeps
// them in a store that several processes can share.
//
// A task is named by its id, its key in any letter case, or a unique id prefix
// of eight characters or more. A rejected call changes nothing, and its error
// has a line for each invalid parameter.
//
// # Status
//
// A task that has not been started is pending while anything blocks it (see
// [BlockReason]), and ready otherwise. The pool derives those two. Callers set
// in_progress, done and cancelled, and set ready to reopen or release a task.
//
// # Claims
//
// When the context names a caller (see tool.WithCaller), starting a task
// claims it. Other callers cannot change its status until the owner releases
// it, the claim lapses, or they take it over. Updating [Next] claims the first
// free task atomically, so agents that share a pool never get the same one.
package task

import (
	"errors"
	"time"
)

// A malformed or over-long value matches tool.ErrInvalid instead of these.
var (
	// ErrNotFound marks a name that matches no task, or several.
	ErrNotFound = errors.New("task not found")
	// ErrExists marks a key that is taken, or a pool that had to be empty.
	ErrExists = errors.New("task already exists")
	// ErrDependency marks a change that dependencies, parents or subtasks forbid, such as a cycle.
	ErrDependency = errors.New("refused by a dependency rule")
	// ErrHeld marks a change to the status of a task that another caller holds or is assigned.
	ErrHeld = errors.New("task is held by another caller")
	// ErrNoneFree marks an update of [Next] when no task is free.
	ErrNoneFree = errors.New("no task is free")
	// ErrFull marks a pool, a progress log, a tree or a list at its limit.
	ErrFull = errors.New("limit reached")
	// ErrConflict marks an update whose [Update.IfUnchanged] is out of date.
	ErrConflict = errors.New("task was changed meanwhile")
)

// Fields are the values that a caller writes in a task. Only Title is required.
type Fields struct {
	Title              string   `json:"title"`
	Description        string   `json:"description"`
	AcceptanceCriteria []string `json:"acceptanceCriteria"`
	Priority           Priority `json:"priority"`
	Type               Type     `json:"type"`
	Links              []string `json:"links"`
	Steps              []string `json:"steps"`
	Context            []string `json:"context"`
	Constraints        []string `json:"constraints"`
	OutOfScope         []string `json:"outOfScope"`
	Verification       []string `json:"verification"`
	EdgeCases          []string `json:"edgeCases"`
	Milestone          string   `json:"milestone"`
	// Assignee reserves the task for a caller. [Me] stands for the one calling.
	Assignee  string    `json:"assignee"`
	Due       time.Time `json:"due"`
	NotBefore time.Time `json:"notBefore"`
	// Question asks a person, and blocks the task until it is answered.
	Question string `json:"question"`
}

// CreateInput is a new task. Text is trimmed.
type CreateInput struct {
	// Key is a name of at most 40 letters, digits and "-_.". It is unique in
	// the pool, so a retried create makes no duplicate.
	Key string
	Fields
	// Parent names the task of which this is a subtask.
	Parent string
	// DependsOn names the tasks that must be done first. They may be anywhere in the same input.
	DependsOn []string
	// Subtasks are created under this task, at most 200 on all levels together.
	Subtasks []CreateInput
}

// Update is a change to a task. A nil field stays as it is. A list replaces
// the whole list, so an empty one clears it; other fields are unset by Clear.
type Update struct {
	// Status is any but pending. [BlockReason] tells which changes are rejected.
	Status *Status
	// History is appended to the progress log.
	History *string
	// Answer ends the open question. Both are appended to the progress log.
	Answer *string

	Title              *string
	Description        *string
	AcceptanceCriteria *[]string
	Priority           *Priority
	Type               *Type
	Links              *[]string
	Steps              *[]string
	Context            *[]string
	Constraints        *[]string
	OutOfScope         *[]string
	Verification       *[]string
	EdgeCases          *[]string
	Milestone          *string
	Assignee           *string
	Due                *time.Time
	NotBefore          *time.Time
	Question           *string
	// Clear names optional fields to unset, such as "priority", "edge_cases" or "parent".
	Clear []string

	// Parent moves the task, with its descendants, under another.
	Parent *string
	// Subtasks are added under the task.
	Subtasks []CreateInput
	// DependsOn adds dependencies. A task that is in progress or done gains
	// them only together with Status ready, and no other Status can go with them.
	DependsOn          []string
	RemoveDependencies []string
	// Takeover overrides another caller's claim or assignment, and logs that.
	Takeover bool
	// IfUnchanged, if set, rejects the update with [ErrConflict] when a field, the
	// parent, the status or the question that it changes differs from this snapshot's.
	IfUnchanged *Task
}

// A Task is a snapshot, which shares no mutable memory with its pool. It
// marshals to the JSON that read_task returns.
type Task struct {
	ID  string
	Key string // a name that the creator chose, unique in the pool
	// ShortID is Key, or else the shortest prefix of ID that names only this task.
	ShortID string
	Fields
	Overdue bool

	// Parent is the parent's ShortID, and ParentID its ID.
	Parent, ParentID string

	// Owner is the caller that started the task, while it is in progress. The
	// claim has lapsed once ClaimExpiresAt has passed. That is zero while a
	// subtask or a question has stopped the claim's timeout.
	Owner                     string
	ClaimedAt, ClaimExpiresAt time.Time
	// CreatedAt and UpdatedAt are zero for a task loaded from a file without them.
	CreatedAt, UpdatedAt time.Time
	// StartedAt is when the task was first in progress.
	StartedAt, ClosedAt time.Time
	ClosedBy            string
	TimeSpent           time.Duration `json:"-"` // in progress, in whole seconds

	Status                 Status
	BlockedBy              []BlockReason
	History                string // the progress log: "[time] text", with later lines indented
	LastEntryBy            string
	Dependencies           []string // ids
	UnfinishedDependencies []string

	// SubtaskCount counts the direct subtasks. Those that are neither open nor done are cancelled.
	SubtaskCount, OpenSubtaskCount, DoneSubtaskCount int
	// Subtasks and DependencyDetails describe the first 20 of each. Listings omit them.
	Subtasks, DependencyDetails []Summary

	MatchedFields []string // in the results of a query, such as "steps[2]"
}

// A Summary describes a related task.
type Summary struct {
	ID        string // its ShortID
	Title     string
	Status    Status
	LastEntry string // of a dependency: the start of its newest history entry
}

// A Priority is a task's importance. A task without one ranks between medium and low.
type Priority string

// The priorities.
const (
	PriorityLow    Priority = "low"
	PriorityMedium Priority = "medium"
	PriorityHigh   Priority = "high"
)

// A Type is a kind of work.
type Type string

// The types.
const (
	TypeFeature  Type = "feature"
	TypeBug      Type = "bug"
	TypeRefactor Type = "refactor"
	TypeChore    Type = "chore"
	TypeResearch Type = "research"
)

var (
	priorities = []Priority{PriorityLow, PriorityMedium, PriorityHigh}
	types      = []Type{TypeFeature, TypeBug, TypeRefactor, TypeChore, TypeResearch}
)
