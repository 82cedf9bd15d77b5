// Calls sqerr through a client generated from openapi.yaml. scripts/check-clients runs it.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"example/sqerr"
)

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

	evaluate := sqerr.NewEvaluateRequest([]any{16777217, 0}, []any{0, 16777217})
	evaluate.SetMaxRmse(16777216)
	evaluation := answer(api.Evaluate(ctx).EvaluateRequest(*evaluate).Execute())
	expect("evaluate", evaluation.Scores.Rmse == 16777217 && !evaluation.Gate.Get().Passed)

	var summaries []map[string]any
	for _, shard := range [][]any{{16777217, 1}, {2, 3}} {
		request := sqerr.NewSummarizeRequest(shard, []any{0, 0})
		summarized := answer(api.Summarize(ctx).SummarizeRequest(*request).Execute())
		summaries = append(summaries, summarized.Summary)
	}
	merged := answer(api.Merge(ctx).MergeRequest(*sqerr.NewMergeRequest(summaries)).Execute())
	expect("merge", merged.N == 4 && merged.Scores.Mae == 16777223.0/4)

	// A limit on a change is a fraction or a percentage.
	watch := sqerr.NewEvaluateRequest([]any{3, 5}, []any{2, 5})
	watch.SetBaseline(sqerr.EvaluateRequestBaseline{ArrayOfAny: &[]any{1, 9}})
	watch.SetMaxMseIncrease(sqerr.EvaluateRequestMaxMseIncrease{String: sqerr.PtrString("2%")})
	watch.SetMaxDrift(sqerr.EvaluateRequestMaxDrift{Float64: sqerr.PtrFloat64(0.02)})
	watch.SetReference(summaries[1])
	watch.SetFeatures(map[string][]sqerr.EvaluateRequestSegmentsValueInner{
		"age": {{Float64: sqerr.PtrFloat64(30)}, {Float64: sqerr.PtrFloat64(41.5)}},
	})
	watched := answer(api.Evaluate(ctx).EvaluateRequest(*watch).Execute())
	checks := watched.Gate.Get().Checks
	expect("a limit", checks[0].GetLimit() == 0.02 && checks[1].GetLimit() == 0.02)
	expect("drift", watched.Drift.Get().ReferenceMse == 6.5)
	expect("findings", watched.Findings != nil && len(watched.Findings) == 0)

	fmt.Println("The generated Go client works.")
}
