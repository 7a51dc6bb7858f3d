package stopwatch

import (
	"context"
	"fmt"

	"github.com/agenda/agenda/internal/jsonx"
	"github.com/agenda/agenda/internal/validation"
	"github.com/agenda/agenda/timeutil"
	"github.com/agenda/agenda/tool"
)

// Tools returns start_stopwatch, stop_stopwatch and list_stopwatches over p.
func Tools(p *Pool) []tool.Tool {
	return NewTools(func(context.Context) (*Pool, error) { return p, nil })
}

// NewTools is [Tools] over the pool that getPool returns for each call.
func NewTools(getPool func(context.Context) (*Pool, error)) []tool.Tool {
	t := toolset(getPool)
	return []tool.Tool{
		tool.New("start_stopwatch", t.declareStart),
		tool.New("stop_stopwatch", t.declareStop),
		tool.New("list_stopwatches", t.declareList),
	}
}

type toolset func(context.Context) (*Pool, error)

func selectValue(s *string) *string { return s }

func (getPool toolset) declareStart() tool.Spec[string] {
	return tool.Spec[string]{
		Description: "Start measuring elapsed time.",
		Effect:      tool.EffectAdd,
		Params:      []tool.Param[string]{tool.String("label", fmt.Sprintf("Max %d chars", maxLabelLength), selectValue)},
		Check: func(_ context.Context, label *string) error {
			return validation.CheckText("label", *label, maxLabelLength)
		},
		Run: func(ctx context.Context, label *string) (string, error) {
			p, err := getPool(ctx)
			if err != nil {
				return "", err
			}
			s, err := p.Start(ctx, *label)
			return `{"stopwatch_id":"` + s.ID + `"}`, err
		},
	}
}

func (getPool toolset) declareStop() tool.Spec[string] {
	return tool.Spec[string]{
		Description: "Read and remove a stopwatch.",
		Effect:      tool.EffectModify,
		Params:      []tool.Param[string]{tool.ID("stopwatch_id", "Its id", selectValue).Required().Alias("id")},
		Check: func(ctx context.Context, id *string) error {
			p, err := getPool(ctx)
			if err != nil {
				return err
			}
			return p.replica.View(ctx, func() error {
				_, err := p.index.findRecord(*id)
				return err
			})
		},
		Run: func(ctx context.Context, id *string) (string, error) {
			p, err := getPool(ctx)
			if err != nil {
				return "", err
			}
			s, err := p.Stop(ctx, *id)
			b := jsonx.AppendString(append(make([]byte, 0, 128), '{'), "stopwatch_id", s.ID)
			return string(append(appendReading(b, s), '}')), err
		},
	}
}

func (getPool toolset) declareList() tool.Spec[struct{}] {
	return tool.Spec[struct{}]{
		Description: "List running stopwatches.",
		Effect:      tool.EffectRead,
		Run: func(ctx context.Context, _ *struct{}) (reply string, err error) {
			p, err := getPool(ctx)
			if err != nil {
				return "", err
			}
			err = p.replica.View(ctx, func() error {
				reply = jsonx.FormatListing("stopwatches", len(p.index.byID), p.index.yieldSnapshots, func(b []byte, s Stopwatch) []byte {
					return appendReading(jsonx.AppendBool(jsonx.AppendString(b, "id", s.ID), "running", true), s)
				})
				return nil
			})
			return reply, err
		},
	}
}

func appendReading(b []byte, s Stopwatch) []byte {
	return jsonx.AppendOptionalString(jsonx.AppendString(b, "elapsed", timeutil.FormatDuration(s.Elapsed)), "label", s.Label)
}
