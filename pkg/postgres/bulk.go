package postgres

import (
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/agenda/agenda/internal/sqlstore"
)

// A bulkStatement holds the two translations of a statement that has [sqlstore.Query.BulkArgs].
type bulkStatement struct {
	scalarSQL string // takes one argument list
	arraySQL  string // takes an array for each parameter
}

// bulkStatements maps the SQL of package sqlstore to its bulkStatement.
var bulkStatements sync.Map

// expandBulkQuery returns one statement that has the effect of sql for every argument list.
func expandBulkQuery(sql string, bulkArgs [][]any) (expandedSQL string, args []any) {
	cached, isCached := bulkStatements.Load(sql)
	if !isCached {
		cached = translateBulkSQL(sql, bulkArgs[0])
		bulkStatements.Store(sql, cached)
	}
	statement, _ := cached.(bulkStatement)
	if len(bulkArgs) == 1 {
		return statement.scalarSQL, bulkArgs[0]
	}
	for i, arg := range bulkArgs[0] {
		if _, isText := arg.(string); isText {
			args = append(args, collectColumn[string](bulkArgs, i))
		} else {
			args = append(args, collectColumn[int64](bulkArgs, i))
		}
	}
	return statement.arraySQL, args
}

func collectColumn[T string | int64](bulkArgs [][]any, index int) []T {
	column := make([]T, len(bulkArgs))
	for i, args := range bulkArgs {
		column[i], _ = args[index].(T)
	}
	return column
}

// translateBulkSQL takes the types of the parameters, of which there are at most nine, from args.
func translateBulkSQL(sql string, args []any) bulkStatement {
	var casts, arrays, columns []string
	for i, arg := range args {
		parameter, sqlType := "$"+strconv.Itoa(i+1), "bigint"
		if _, isText := arg.(string); isText {
			sqlType = "text"
		}
		// Subqueries hide the values from the planner, which would otherwise plan every call again.
		casts = append(casts, parameter, fmt.Sprintf("(SELECT %s::%s)", parameter, sqlType))
		arrays = append(arrays, fmt.Sprintf("(SELECT %s::%s[])", parameter, sqlType))
		columns = append(columns, "arg"+strconv.Itoa(i+1))
	}
	prefix, rest, _ := strings.Cut(sql, sqlstore.BulkStart)
	selection, suffix, _ := strings.Cut(rest, sqlstore.BulkEnd)
	return bulkStatement{
		scalarSQL: strings.NewReplacer(casts...).Replace(sql),
		// OFFSET 0 keeps the subquery an index lookup for each row, instead of a join that scans the table.
		arraySQL: fmt.Sprintf("%sSELECT result.* FROM unnest(%s) AS input (%s), LATERAL (%s OFFSET 0) AS result%s",
			prefix, strings.Join(arrays, ", "), strings.Join(columns, ", "), strings.ReplaceAll(selection, "$", "input.arg"), suffix),
	}
}
