// Calls sqerr through a client generated from openapi.yaml. scripts/check-clients runs it.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"example/sqerr"
)

// A vector holds pointers, since nil is a missing value.
func vector(values ...float64) []*float64 {
	pointers := make([]*float64, len(values))
	for i := range values {
		pointers[i] = &values[i]
	}
	return pointers
}

func expect(what string, isRight bool) {
	if !isRight {
		log.Fatalf("%s is wrong", what)
	}
}

func answer[Result any](result *Result, _ any, err error) *Result {
	if err != nil {
		log.Fatal(err)
	}
	return result
}

func main() {
	settings := sqerr.NewConfiguration()
	settings.Servers = sqerr.ServerConfigurations{{URL: os.Args[1]}}
	api := sqerr.NewAPIClient(settings).OperationsAPI
	ctx := context.Background()

	// float32 could not tell this target from its prediction.
	score := sqerr.NewScoreRequest([]any{16777217.0}, []any{16777216.0})
	expect("score", answer(api.Score(ctx).ScoreRequest(*score).Execute()).Mse == 1)

	evaluate := sqerr.NewEvaluateRequest(vector(16777217, 0), vector(0, 16777217))
	evaluate.SetMaxRmse(16777216)
	evaluation := answer(api.Evaluate(ctx).EvaluateRequest(*evaluate).Execute())
	expect("evaluate", evaluation.Scores.Rmse == 16777217 && !evaluation.Gate.Get().Passed)

	var summaries []map[string]any
	for _, shard := range [][]*float64{vector(16777217, 1), vector(2, 3)} {
		request := sqerr.NewSummarizeRequest(shard, vector(0, 0))
		summarized := answer(api.Summarize(ctx).SummarizeRequest(*request).Execute())
		summaries = append(summaries, summarized.Summary)
	}
	merged := answer(api.Merge(ctx).MergeRequest(*sqerr.NewMergeRequest(summaries)).Execute())
	expect("merge", merged.N == 4 && merged.Scores.Mae == 16777223.0/4)

	fmt.Println("The generated Go client works.")
}
