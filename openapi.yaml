openapi: 3.1.0
info:
  title: sqerr
  version: 0.4.0
  description: |
    Evaluates regression models by squared error, with e = y_true − y_pred.

    Send one JSON object, or a table: CSV, Parquet, Arrow, JSON Lines, a JSON array of records, or files
    in a form. With a table, options go in the query string, and each data field names its column
    there. Query parameters are refused beside a JSON object. Any body may have
    `Content-Encoding: gzip`.

    A figure that does not exist is null, and an entry in `notes` says why. Errors are RFC 9457 problem
    documents, and a GET on their `type` explains the cause and the cure.
security:
- {}
- token: []
paths:
  /v1/score:
    post:
      operationId: score
      tags: [operations]
      summary: MSE, RMSE, MAE, R² and PSNR.
      description: |-
        With e = y_true − y_pred and weights w:

            mse = Σ w e² / Σ w
            r2 = 1 − mse / variance(y_true)
            psnr = 10 log₁₀(data_range² / mse)

        For a matrix, `outputs` has the figures of each column. At the top, `rmse` is the root of the
        pooled `mse`, and `r2` is the mean over the columns. A missing value drops only its own cell.
      parameters:
      - name: y_true
        in: query
        description: Tables only. The column for `y_true`. By default, the one named y_true. Repeat for
          several.
        schema:
          type: array
          items: {type: string}
      - name: y_pred
        in: query
        description: Tables only. The column for `y_pred`. By default, the one named y_pred. Repeat for
          several.
        schema:
          type: array
          items: {type: string}
      - name: sample_weight
        in: query
        description: Tables only. The column for `sample_weight`.
        schema: {type: string}
      - name: data_range
        in: query
        description: Tables only. The span of possible values, such as 255. Asks for `psnr`.
        schema: {type: number, exclusiveMinimum: 0, format: double}
      - name: missing
        in: query
        description: 'Tables only. What a missing value does: `refuse` the request, or `drop` its row
          and count it. In a matrix, only its cell is dropped. Default: `"refuse"`.'
        schema:
          enum: [refuse, drop]
          type: string
      - name: names
        in: query
        description: 'Tables only. What to call each field in text and reports. Columns fill it in. Repeat
          for several, each as `FIELD=NAME`: y_pred=ridge.'
        schema:
          type: array
          items: {type: string}
      - name: na_values
        in: query
        description: 'Tables only. Further numbers and words that mean missing, such as -999 or timeout.
          An empty list, or the entry no-codes, says that other codes like -999 are real values. Repeat
          for several, each as `NUMBER|WORD|none`: -999, timeout, or none for an empty list.'
        schema:
          type: array
          items: {type: string}
      - name: delimiter
        in: query
        description: 'Tables only. CSV: the character between cells, or `tab`. By default, read off the
          header.'
        schema: {type: string, pattern: '^([\t !#-,/:-@\\^|~]|tab|\\t|comma|semicolon|space)$'}
      - name: decimal
        in: query
        description: 'Tables only. CSV: the decimal mark. By default, read off the numbers.'
        schema:
          enum: [., ',']
          type: string
      - name: totals
        in: query
        description: 'Tables only. CSV: what to do with a last row that holds totals. Default: `"refuse"`.'
        schema:
          enum: [refuse, drop, keep]
          type: string
      - name: 'on'
        in: query
        description: 'Tables only. The key column that joins several tables. With a=b, it is a, or b in
          a table that has no a. Repeat for several, each as `COLUMN`: id.'
        schema:
          type: array
          items: {type: string}
      - name: by_position
        in: query
        description: 'Tables only. Join tables that have no key, and equal numbers of rows, line by line.
          Default: `false`.'
        schema: {type: boolean}
      - name: names_from
        in: query
        description: Tables only. In a table with a row for each model and key, the column of the models.
          Each of its labels becomes a column.
        schema: {type: string}
      - name: values_from
        in: query
        description: Tables only. The column that fills those columns.
        schema: {type: string}
      - name: where
        in: query
        description: 'Tables only. A condition that rows must meet: a column, one of = != < <= > >=, and
          a value. Several with = on one column mean any of them. Repeat for several, each as `CONDITION`:
          horizon<=2.'
        schema:
          type: array
          items: {type: string}
      - name: time_format
        in: query
        description: Tables only. A strptime pattern for dates in text, such as %d/%m/%Y. It is needed
          only where a column's own values leave day and month open.
        schema: {type: string, maxLength: 100}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/ScoreRequest'}
            example:
              y_true: [3, 5, 8]
              y_pred: [2.5, 5, 10]
          text/csv:
            schema: {type: string, format: binary}
          text/tab-separated-values:
            schema: {type: string, format: binary}
          application/x-ndjson:
            schema: {type: string, format: binary}
          application/jsonl:
            schema: {type: string, format: binary}
          application/vnd.apache.parquet:
            schema: {type: string, format: binary}
          application/x-parquet:
            schema: {type: string, format: binary}
          application/vnd.apache.arrow.stream:
            schema: {type: string, format: binary}
          application/vnd.apache.arrow.file:
            schema: {type: string, format: binary}
          multipart/form-data:
            schema:
              type: object
              properties:
                files:
                  type: array
                  items: {type: string, format: binary}
                  maxItems: 100
                  description: Files of one table. With `on`, each is a table that is joined to the first,
                    and `cand.pred` names the column `pred` of cand.csv.
                history: {type: string, format: binary, description: 'For evaluate, compare and summarize:
                    past targets, which give `scale`.'}
                reference: {type: string, format: binary, description: 'For evaluate: the summary of an
                    earlier period.'}
              additionalProperties: {type: string, format: binary, description: A table that has the name
                  of its part.}
      responses:
        '200':
          description: The answer.
          headers:
            Sqerr-Version: {$ref: '#/components/headers/Sqerr-Version'}
            X-Request-ID: {$ref: '#/components/headers/X-Request-ID'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/ScoreResult'}
              example:
                mse: 1.4166667
                rmse: 1.1902381
                sse: 4.25
                mae: 0.83333333
                max_error: 2.0
                mean_error: -0.5
                r2: 0.66447368
                psnr: null
                n: 3
                dropped: 0
                notes: []
                names: {}
                where: []
                left_out: null
                outputs: null
        '400': {$ref: '#/components/responses/Unreadable'}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '413': {$ref: '#/components/responses/TooLarge'}
        '415': {$ref: '#/components/responses/UnsupportedMediaType'}
        '422': {$ref: '#/components/responses/Unusable'}
        '503': {$ref: '#/components/responses/Busy'}
  /v1/evaluate:
    post:
      operationId: evaluate
      tags: [operations]
      summary: 'Whether a model may ship: scores, comparison, segments and a gate.'
      description: |-
        The verdict rests on the ratio of the two MSEs, or of the means of another `loss`:

            relative_change = mean_loss / baseline_mean_loss − 1

        Its test and its interval allow for the dependence between rows:

            cluster, or a row_id that repeats   the jackknife of the log ratio, over clusters
            time or lags                        the same, over stretches of time
            both                                the two together, for a panel
            neither                             the paired t-test with Fieller's interval, unless the
                                                rows' other columns or their order show dependence

        The intervals and the segments rest on the same assumption. The gate fails closed: a rule on an
        undefined figure fails, and so does any gate where a row with a target was dropped.

        `features` or `explain` find where the model fails, `time` finds since when, and `reference`
        compares its MSE with that of an earlier period. `sigma`, or `lower` and `upper`, are judged
        against the errors.
      parameters:
      - name: allow_unused_targets
        in: query
        description: 'Tables only. A joined table may have targets that no row uses, as with late labels
          or a holdout. Otherwise they fail any gate. Default: `false`.'
        schema: {type: boolean}
      - name: lags
        in: query
        description: Tables only. Over how many times dependence reaches, such as twice the forecast horizon.
          Without `time`, a row's position is its time.
        schema: {type: integer, maximum: 9007199254740992, minimum: 0, format: int64}
      - name: independent
        in: query
        description: 'Tables only. Take rows as independent, whatever their columns or their order show.
          Default: `false`.'
        schema: {type: boolean}
      - name: y_true
        in: query
        description: Tables only. The column for `y_true`. By default, the one named y_true. Repeat for
          several.
        schema:
          type: array
          items: {type: string}
      - name: y_pred
        in: query
        description: Tables only. The column for `y_pred`. By default, the one named y_pred. Repeat for
          several.
        schema:
          type: array
          items: {type: string}
      - name: sample_weight
        in: query
        description: Tables only. The column for `sample_weight`.
        schema: {type: string}
      - name: missing
        in: query
        description: 'Tables only. What a missing value does: `refuse` the request, or `drop` its row
          and count it. Default: `"refuse"`.'
        schema:
          enum: [refuse, drop]
          type: string
      - name: season
        in: query
        description: Tables only. Over how many steps the differences in `history` are taken, 1 by default.
          Beside `scale`, it says that the scales were made so.
        schema: {type: integer, maximum: 2147483648, minimum: 1, format: int64}
      - name: transform
        in: query
        description: Tables only. Of the target and the predictions. With log1p, `rmse` is the RMSLE.
        schema: {const: log1p, type: string}
      - name: baseline
        in: query
        description: Tables only. A number, or the column for `baseline`. Repeat for several.
        schema:
          type: array
          items: {type: string}
      - name: cluster
        in: query
        description: Tables only. The column for `cluster`.
        schema: {type: string}
      - name: time
        in: query
        description: Tables only. The column for `time`.
        schema: {type: string}
      - name: origin
        in: query
        description: Tables only. The column for `origin`.
        schema: {type: string}
      - name: segments
        in: query
        description: Tables only. The column for `segments`. Repeat for several.
        schema:
          type: array
          items: {type: string}
      - name: bins
        in: query
        description: 'Tables only. Segment name to a count of bands of equal size, a list of edges, or
          a period. A band holds its lower edge. A column of measurements gets five bands by default,
          and `none` keeps it as labels. Repeat for several, each as `COLUMN=RULE`: price=5, price=100,300,
          day=week or code=none.'
        schema:
          type: array
          items: {type: string}
      - name: cross
        in: query
        description: 'Tables only. Lists of segment names. Each gives a segment for every combination.
          Repeat for several, each as `COLUMN,COLUMN`: region,plan.'
        schema:
          type: array
          items: {type: string}
      - name: row_id
        in: query
        description: Tables only. The column for `row_id`.
        schema: {type: string}
      - name: scale
        in: query
        description: Tables only. The column for `scale`. Repeat for several.
        schema:
          type: array
          items: {type: string}
      - name: time_format
        in: query
        description: Tables only. A strptime pattern for dates in text, such as %d/%m/%Y. It is needed
          only where a column's own values leave day and month open.
        schema: {type: string, maxLength: 100}
      - name: loss
        in: query
        description: 'Tables only. What the verdicts, slices and ranking rest on. `pinball` takes `quantile`.
          `crps` takes `sigma` and `baseline_sigma`. Default: `"squared"`.'
        schema:
          enum: [squared, absolute, pinball, crps]
          type: string
      - name: quantile
        in: query
        description: Tables only. The quantile that the models predict, such as 0.9, for `pinball`.
        schema: {type: number, exclusiveMaximum: 1, exclusiveMinimum: 0, format: double}
      - name: sigma
        in: query
        description: Tables only. A number, or the column for `sigma`. Repeat for several.
        schema:
          type: array
          items: {type: string}
      - name: baseline_sigma
        in: query
        description: Tables only. A number, or the column for `baseline_sigma`. Repeat for several.
        schema:
          type: array
          items: {type: string}
      - name: lower
        in: query
        description: Tables only. The column for `lower`. Repeat for several.
        schema:
          type: array
          items: {type: string}
      - name: upper
        in: query
        description: Tables only. The column for `upper`. Repeat for several.
        schema:
          type: array
          items: {type: string}
      - name: level
        in: query
        description: Tables only. The stated probability of that interval, such as 0.9. With `sigma`,
          that of the central interval for `min_coverage`, 0.95 by default.
        schema: {type: number, maximum: 0.999999, minimum: 0.001, format: double}
      - name: max_mse
        in: query
        description: 'Tables only. Gate: the MSE is at most this.'
        schema: {type: number, minimum: 0, format: double}
      - name: max_rmse
        in: query
        description: 'Tables only. Gate: the RMSE is at most this.'
        schema: {type: number, minimum: 0, format: double}
      - name: min_r2
        in: query
        description: 'Tables only. Gate: R² is at least this.'
        schema: {type: number, maximum: 1, format: double}
      - name: require_better
        in: query
        description: 'Tables only. Gate: the verdict is `better`. In a ranking, the best model''s. Default:
          `false`.'
        schema: {type: boolean}
      - name: max_mse_increase
        in: query
        description: 'Tables only. Gate: `max_loss_increase`, where the loss is `squared`.'
        schema: {type: number, minimum: -1, exclusiveMaximum: 1, format: double}
      - name: max_loss_increase
        in: query
        description: 'Tables only. Gate: the interval of the loss''s relative change ends at or below
          this, such as "2%" or 0.02.'
        schema: {type: number, minimum: -1, exclusiveMaximum: 1, format: double}
      - name: no_worse_segments
        in: query
        description: 'Tables only. Gate: at least one segment was tested, none is `worse` or plainly worse,
          and nor are all rows together. Default: `false`.'
        schema: {type: boolean}
      - name: min_coverage
        in: query
        description: 'Tables only. Gate: at least this share of the rows, such as 0.9, lie within the
          bounds, or within `sigma`''s central interval of `level`.'
        schema: {type: number, maximum: 1, minimum: 0, format: double}
      - name: max_drift
        in: query
        description: 'Tables only. Gate: fails where the MSE, or that of the latest times, has surely
          risen by more than this, such as "10%" or 0.1.'
        schema: {type: number, minimum: -1, exclusiveMaximum: 1, format: double}
      - name: min_rows
        in: query
        description: 'Tables only. Gate: at least this many rows were scored, and compared.'
        schema: {type: integer, maximum: 9007199254740992, minimum: 0, format: int64}
      - name: confidence
        in: query
        description: 'Tables only. Of all intervals and verdicts. Default: `0.95`.'
        schema: {type: number, exclusiveMaximum: 1, exclusiveMinimum: 0, format: double}
      - name: worst_rows
        in: query
        description: 'Tables only. How many of the worst rows to list. Default: `10`.'
        schema: {type: integer, maximum: 1000, minimum: 0, format: int64}
      - name: looks
        in: query
        description: 'Tables only. How many times this gate will be run. They share the drift''s risk.
          Default: `1`.'
        schema: {type: integer, maximum: 1000000, minimum: 1, format: int64}
      - name: no_worse_slices
        in: query
        description: 'Tables only. Gate: the rows suffice to search, no slice is found to be worse than
          the baseline, and nor are all rows together. Without `features`, it turns on `explain`. Default:
          `false`.'
        schema: {type: boolean}
      - name: features
        in: query
        description: Tables only. The column for `features`. Repeat for several.
        schema:
          type: array
          items: {type: string}
      - name: explain
        in: query
        description: 'Tables only. Search a table''s segments and its columns that have no role, but for
          row ids and free text. Default: `false`.'
        schema: {type: boolean}
      - name: names
        in: query
        description: 'Tables only. What to call each field in text and reports. Columns fill it in. Repeat
          for several, each as `FIELD=NAME`: y_pred=ridge.'
        schema:
          type: array
          items: {type: string}
      - name: na_values
        in: query
        description: 'Tables only. Further numbers and words that mean missing, such as -999 or timeout.
          An empty list, or the entry no-codes, says that other codes like -999 are real values. Repeat
          for several, each as `NUMBER|WORD|none`: -999, timeout, or none for an empty list.'
        schema:
          type: array
          items: {type: string}
      - name: delimiter
        in: query
        description: 'Tables only. CSV: the character between cells, or `tab`. By default, read off the
          header.'
        schema: {type: string, pattern: '^([\t !#-,/:-@\\^|~]|tab|\\t|comma|semicolon|space)$'}
      - name: decimal
        in: query
        description: 'Tables only. CSV: the decimal mark. By default, read off the numbers.'
        schema:
          enum: [., ',']
          type: string
      - name: totals
        in: query
        description: 'Tables only. CSV: what to do with a last row that holds totals. Default: `"refuse"`.'
        schema:
          enum: [refuse, drop, keep]
          type: string
      - name: 'on'
        in: query
        description: 'Tables only. The key column that joins several tables. With a=b, it is a, or b in
          a table that has no a. Repeat for several, each as `COLUMN`: id.'
        schema:
          type: array
          items: {type: string}
      - name: by_position
        in: query
        description: 'Tables only. Join tables that have no key, and equal numbers of rows, line by line.
          Default: `false`.'
        schema: {type: boolean}
      - name: names_from
        in: query
        description: Tables only. In a table with a row for each model and key, the column of the models.
          Each of its labels becomes a column.
        schema: {type: string}
      - name: values_from
        in: query
        description: Tables only. The column that fills those columns.
        schema: {type: string}
      - name: where
        in: query
        description: 'Tables only. A condition that rows must meet: a column, one of = != < <= > >=, and
          a value. Several with = on one column mean any of them. Repeat for several, each as `CONDITION`:
          horizon<=2.'
        schema:
          type: array
          items: {type: string}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/EvaluateRequest'}
            example:
              y_true: [12, 15, 9, 20, 17, 11, 14, 18]
              y_pred: [12.5, 14, 9.5, 19, 17.5, 11, 13, 18.5]
              baseline: [14, 13, 11, 17.5, 15, 13, 16, 15.5]
              segments:
                city: [Oslo, Lima, Oslo, Lima, Oslo, Lima, Oslo, Lima]
              worst_rows: 2
              require_better: true
          text/csv:
            schema: {type: string, format: binary}
          text/tab-separated-values:
            schema: {type: string, format: binary}
          application/x-ndjson:
            schema: {type: string, format: binary}
          application/jsonl:
            schema: {type: string, format: binary}
          application/vnd.apache.parquet:
            schema: {type: string, format: binary}
          application/x-parquet:
            schema: {type: string, format: binary}
          application/vnd.apache.arrow.stream:
            schema: {type: string, format: binary}
          application/vnd.apache.arrow.file:
            schema: {type: string, format: binary}
          multipart/form-data:
            schema:
              type: object
              properties:
                files:
                  type: array
                  items: {type: string, format: binary}
                  maxItems: 100
                  description: Files of one table. With `on`, each is a table that is joined to the first,
                    and `cand.pred` names the column `pred` of cand.csv.
                history: {type: string, format: binary, description: 'For evaluate, compare and summarize:
                    past targets, which give `scale`.'}
                reference: {type: string, format: binary, description: 'For evaluate: the summary of an
                    earlier period.'}
              additionalProperties: {type: string, format: binary, description: A table that has the name
                  of its part.}
      responses:
        '200':
          description: The answer.
          headers:
            Sqerr-Version: {$ref: '#/components/headers/Sqerr-Version'}
            X-Request-ID: {$ref: '#/components/headers/X-Request-ID'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Evaluation'}
              example:
                n: 8
                dropped: 0
                notes: []
                names: {}
                where: []
                left_out: null
                gate:
                  passed: true
                  checks:
                  - {rule: require_better, passed: true, detail: 'The verdict is better (-89.0% in MSE,
                      p < 0.0001).', value: null, limit: null}
                confidence: 0.95
                method: paired_t
                method_reason: No dependence was declared, and the rows show none.
                dependent_on: []
                holds_for: The answer holds for new rows like these.
                only_on: null
                advice: null
                ordered_columns: []
                loss: squared
                quantile: null
                transform: null
                scaled: false
                season: null
                comparison:
                  n: 8
                  mse: 0.5
                  baseline_mse: 4.5625
                  mean_loss: 0.5
                  baseline_mean_loss: 4.5625
                  difference: -4.0625
                  relative_change: -0.89041096
                  relative_interval: [-1.0, -0.81119408]
                  standard_error: 0.37126112
                  interval: [-5.3622108, -3.1846069]
                  p_value: 1.178058e-05
                  method: paired_t
                  verdict: better
                scores: {mse: 0.5, rmse: 0.70710678, sse: 4.0, mae: 0.625, max_error: 1.0, mean_error: 0.125,
                  r2: 0.95918367, psnr: null}
                cluster_mean_rmse: null
                mean_loss: 0.5
                cluster_mean_loss: null
                mse_interval: [0.18140614, 0.90336678]
                rmse_interval: [0.425918, 0.95045609]
                uncertainty: null
                decomposition:
                  mse: 0.5
                  mean_error: 0.125
                  mean_error_squared: 0.015625
                  error_variance: 0.484375
                  calibration: {miscalibration: 0.5, discrimination: 12.25, uncertainty: 12.25, chance_miscalibration: 0.51500148,
                    slope: 1.0295359, intercept: -0.29957806}
                segments:
                - column: city
                  value: Oslo
                  n: 4
                  mse: 0.4375
                  rmse: 0.66143783
                  mae: 0.625
                  mean_loss: 0.4375
                  mse_interval: [0.041548854, 1.6309174]
                  mean_error: -0.125
                  share: 0.4375
                  comparison:
                    n: 4
                    mse: 0.4375
                    baseline_mse: 4.0
                    mean_loss: 0.4375
                    baseline_mean_loss: 4.0
                    difference: -3.5625
                    relative_change: -0.890625
                    relative_interval: [-1.0, -0.74144783]
                    standard_error: 0.1875
                    interval: [-4.1592087, -2.9657913]
                    p_value: 0.00031834344
                    method: paired_t
                    verdict: better
                    adjusted_p_value: 0.00063668688
                    plainly_worse: false
                - column: city
                  value: Lima
                  n: 4
                  mse: 0.5625
                  rmse: 0.75
                  mae: 0.625
                  mean_loss: 0.5625
                  mse_interval: [0.0, 1.3347843]
                  mean_error: 0.375
                  share: 0.5625
                  comparison:
                    n: 4
                    mse: 0.5625
                    baseline_mse: 5.125
                    mean_loss: 0.5625
                    baseline_mean_loss: 5.125
                    difference: -4.5625
                    relative_change: -0.8902439
                    relative_interval: [-1.0, -0.704606]
                    standard_error: 0.66438411
                    interval: [-6.6768668, -2.4481332]
                    p_value: 0.0063229853
                    method: paired_t
                    verdict: better
                    adjusted_p_value: 0.0063229853
                    plainly_worse: false
                timeline: null
                change: null
                detectable_change: null
                worst_run: null
                drift: null
                findings: null
                slice_search: null
                worst_rows:
                - row: 1
                  row_id: null
                  source: null
                  time: null
                  keys: null
                  y_true: 15.0
                  y_pred: 14.0
                  baseline: 13.0
                  segments: {city: Lima}
                  share: 0.25
                - row: 3
                  row_id: null
                  source: null
                  time: null
                  keys: null
                  y_true: 20.0
                  y_pred: 19.0
                  baseline: 17.5
                  segments: {city: Lima}
                  share: 0.25
                regressed_rows: []
            text/html:
              schema: {type: string, description: The report.}
            text/markdown:
              schema: {type: string, description: The report.}
        '400': {$ref: '#/components/responses/Unreadable'}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '413': {$ref: '#/components/responses/TooLarge'}
        '415': {$ref: '#/components/responses/UnsupportedMediaType'}
        '422': {$ref: '#/components/responses/Unusable'}
        '503': {$ref: '#/components/responses/Busy'}
  /v1/compare:
    post:
      operationId: compare
      tags: [operations]
      summary: Which of several models is best, and which cannot be told from it.
      description: |-
        Of K models, one stays in `best_set` unless another beats it in a one-sided test at

            level = (1 − confidence) / (K − 1)

        So the set holds the best model with that confidence. A `baseline` counts among the models.

        Against `baseline`, Holm's adjustment over the models decides each verdict, which allows for
        having picked the winner. The tests are those of evaluate, and all models are scored on the
        same rows.
      parameters:
      - name: allow_unused_targets
        in: query
        description: 'Tables only. A joined table may have targets that no row uses, as with late labels
          or a holdout. Otherwise they fail any gate. Default: `false`.'
        schema: {type: boolean}
      - name: lags
        in: query
        description: Tables only. Over how many times dependence reaches, such as twice the forecast horizon.
          Without `time`, a row's position is its time.
        schema: {type: integer, maximum: 9007199254740992, minimum: 0, format: int64}
      - name: independent
        in: query
        description: 'Tables only. Take rows as independent, whatever their columns or their order show.
          Default: `false`.'
        schema: {type: boolean}
      - name: y_true
        in: query
        description: Tables only. The column for `y_true`. By default, the one named y_true.
        schema: {type: string}
      - name: models
        in: query
        description: Tables only. The column for `models`. Repeat for several.
        schema:
          type: array
          items: {type: string}
      - name: sample_weight
        in: query
        description: Tables only. The column for `sample_weight`.
        schema: {type: string}
      - name: missing
        in: query
        description: 'Tables only. What a missing value does: `refuse` the request, or `drop` its row
          and count it. Default: `"refuse"`.'
        schema:
          enum: [refuse, drop]
          type: string
      - name: season
        in: query
        description: Tables only. Over how many steps the differences in `history` are taken, 1 by default.
          Beside `scale`, it says that the scales were made so.
        schema: {type: integer, maximum: 2147483648, minimum: 1, format: int64}
      - name: transform
        in: query
        description: Tables only. Of the target and the predictions. With log1p, `rmse` is the RMSLE.
        schema: {const: log1p, type: string}
      - name: baseline
        in: query
        description: Tables only. A number, or the column for `baseline`.
        schema: {type: string}
      - name: cluster
        in: query
        description: Tables only. The column for `cluster`.
        schema: {type: string}
      - name: time
        in: query
        description: Tables only. The column for `time`.
        schema: {type: string}
      - name: origin
        in: query
        description: Tables only. The column for `origin`.
        schema: {type: string}
      - name: segments
        in: query
        description: Tables only. The column for `segments`. Repeat for several.
        schema:
          type: array
          items: {type: string}
      - name: bins
        in: query
        description: 'Tables only. Segment name to a count of bands of equal size, a list of edges, or
          a period. A band holds its lower edge. A column of measurements gets five bands by default,
          and `none` keeps it as labels. Repeat for several, each as `COLUMN=RULE`: price=5, price=100,300,
          day=week or code=none.'
        schema:
          type: array
          items: {type: string}
      - name: cross
        in: query
        description: 'Tables only. Lists of segment names. Each gives a segment for every combination.
          Repeat for several, each as `COLUMN,COLUMN`: region,plan.'
        schema:
          type: array
          items: {type: string}
      - name: row_id
        in: query
        description: Tables only. The column for `row_id`.
        schema: {type: string}
      - name: scale
        in: query
        description: Tables only. The column for `scale`.
        schema: {type: string}
      - name: time_format
        in: query
        description: Tables only. A strptime pattern for dates in text, such as %d/%m/%Y. It is needed
          only where a column's own values leave day and month open.
        schema: {type: string, maxLength: 100}
      - name: loss
        in: query
        description: 'Tables only. What the verdicts, slices and ranking rest on. `pinball` takes `quantile`.
          Default: `"squared"`.'
        schema:
          enum: [squared, absolute, pinball]
          type: string
      - name: quantile
        in: query
        description: Tables only. The quantile that the models predict, such as 0.9, for `pinball`.
        schema: {type: number, exclusiveMaximum: 1, exclusiveMinimum: 0, format: double}
      - name: require_better
        in: query
        description: 'Tables only. Gate: the verdict is `better`. In a ranking, the best model''s. Default:
          `false`.'
        schema: {type: boolean}
      - name: min_rows
        in: query
        description: 'Tables only. Gate: at least this many rows were scored, and compared.'
        schema: {type: integer, maximum: 9007199254740992, minimum: 0, format: int64}
      - name: confidence
        in: query
        description: 'Tables only. Of all intervals and verdicts. Default: `0.95`.'
        schema: {type: number, exclusiveMaximum: 1, exclusiveMinimum: 0, format: double}
      - name: names
        in: query
        description: 'Tables only. What to call each field in text and reports. Columns fill it in. Repeat
          for several, each as `FIELD=NAME`: y_pred=ridge.'
        schema:
          type: array
          items: {type: string}
      - name: na_values
        in: query
        description: 'Tables only. Further numbers and words that mean missing, such as -999 or timeout.
          An empty list, or the entry no-codes, says that other codes like -999 are real values. Repeat
          for several, each as `NUMBER|WORD|none`: -999, timeout, or none for an empty list.'
        schema:
          type: array
          items: {type: string}
      - name: delimiter
        in: query
        description: 'Tables only. CSV: the character between cells, or `tab`. By default, read off the
          header.'
        schema: {type: string, pattern: '^([\t !#-,/:-@\\^|~]|tab|\\t|comma|semicolon|space)$'}
      - name: decimal
        in: query
        description: 'Tables only. CSV: the decimal mark. By default, read off the numbers.'
        schema:
          enum: [., ',']
          type: string
      - name: totals
        in: query
        description: 'Tables only. CSV: what to do with a last row that holds totals. Default: `"refuse"`.'
        schema:
          enum: [refuse, drop, keep]
          type: string
      - name: 'on'
        in: query
        description: 'Tables only. The key column that joins several tables. With a=b, it is a, or b in
          a table that has no a. Repeat for several, each as `COLUMN`: id.'
        schema:
          type: array
          items: {type: string}
      - name: by_position
        in: query
        description: 'Tables only. Join tables that have no key, and equal numbers of rows, line by line.
          Default: `false`.'
        schema: {type: boolean}
      - name: names_from
        in: query
        description: Tables only. In a table with a row for each model and key, the column of the models.
          Each of its labels becomes a column.
        schema: {type: string}
      - name: values_from
        in: query
        description: Tables only. The column that fills those columns.
        schema: {type: string}
      - name: where
        in: query
        description: 'Tables only. A condition that rows must meet: a column, one of = != < <= > >=, and
          a value. Several with = on one column mean any of them. Repeat for several, each as `CONDITION`:
          horizon<=2.'
        schema:
          type: array
          items: {type: string}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/CompareRequest'}
            example:
              y_true: [12, 15, 9, 20, 17, 11, 14, 18]
              models:
                ridge: [12.5, 14, 9.5, 19, 17.5, 11, 13, 18.5]
                lasso: [13, 14.5, 10, 19.5, 16, 11.5, 14, 19]
                forest: [10.5, 16.5, 11, 18.5, 18.5, 9, 15.5, 16]
              baseline: [14, 13, 11, 17.5, 15, 13, 16, 15.5]
              require_better: true
          text/csv:
            schema: {type: string, format: binary}
          text/tab-separated-values:
            schema: {type: string, format: binary}
          application/x-ndjson:
            schema: {type: string, format: binary}
          application/jsonl:
            schema: {type: string, format: binary}
          application/vnd.apache.parquet:
            schema: {type: string, format: binary}
          application/x-parquet:
            schema: {type: string, format: binary}
          application/vnd.apache.arrow.stream:
            schema: {type: string, format: binary}
          application/vnd.apache.arrow.file:
            schema: {type: string, format: binary}
          multipart/form-data:
            schema:
              type: object
              properties:
                files:
                  type: array
                  items: {type: string, format: binary}
                  maxItems: 100
                  description: Files of one table. With `on`, each is a table that is joined to the first,
                    and `cand.pred` names the column `pred` of cand.csv.
                history: {type: string, format: binary, description: 'For evaluate, compare and summarize:
                    past targets, which give `scale`.'}
                reference: {type: string, format: binary, description: 'For evaluate: the summary of an
                    earlier period.'}
              additionalProperties: {type: string, format: binary, description: A table that has the name
                  of its part.}
      responses:
        '200':
          description: The answer.
          headers:
            Sqerr-Version: {$ref: '#/components/headers/Sqerr-Version'}
            X-Request-ID: {$ref: '#/components/headers/X-Request-ID'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Ranking'}
              example:
                n: 8
                dropped: 0
                notes: []
                names: {}
                where: []
                left_out: null
                gate:
                  passed: true
                  checks:
                  - {rule: require_better, passed: true, detail: '''ridge'' has the lowest MSE. The verdict
                      is better (-89.0% in MSE, adjusted p < 0.0001).', value: null, limit: null}
                confidence: 0.95
                method: paired_t
                method_reason: No dependence was declared, and the rows show none.
                dependent_on: []
                holds_for: The answer holds for new rows like these.
                only_on: null
                advice: null
                ordered_columns: []
                loss: squared
                quantile: null
                transform: null
                scaled: false
                season: null
                best: ridge
                best_set: [ridge, lasso]
                models:
                - name: ridge
                  scores: {mse: 0.5, rmse: 0.70710678, sse: 4.0, mae: 0.625, max_error: 1.0, mean_error: 0.125,
                    r2: 0.95918367, psnr: null}
                  cluster_mean_rmse: null
                  mean_loss: 0.5
                  cluster_mean_loss: null
                  mse_interval: [0.18140614, 0.90336678]
                  in_best_set: true
                  beaten_by: null
                  gap: null
                  gap_interval: null
                  comparison:
                    n: 8
                    mse: 0.5
                    baseline_mse: 4.5625
                    mean_loss: 0.5
                    baseline_mean_loss: 4.5625
                    difference: -4.0625
                    relative_change: -0.89041096
                    relative_interval: [-1.0, -0.81119408]
                    standard_error: 0.37126112
                    interval: [-5.3622108, -3.1846069]
                    p_value: 1.178058e-05
                    method: paired_t
                    verdict: better
                    adjusted_p_value: 3.534174e-05
                - name: lasso
                  scores: {mse: 0.59375, rmse: 0.77055175, sse: 4.75, mae: 0.6875, max_error: 1.0, mean_error: -0.1875,
                    r2: 0.95153061, psnr: null}
                  cluster_mean_rmse: null
                  mean_loss: 0.59375
                  cluster_mean_loss: null
                  mse_interval: [0.21107389, 0.95134026]
                  in_best_set: true
                  beaten_by: null
                  gap: 0.1875
                  gap_interval: [-0.7046812, 4.8431687]
                  comparison:
                    n: 8
                    mse: 0.59375
                    baseline_mse: 4.5625
                    mean_loss: 0.59375
                    baseline_mean_loss: 4.5625
                    difference: -3.96875
                    relative_change: -0.86986301
                    relative_interval: [-0.9900457, -0.78031214]
                    standard_error: 0.39369331
                    interval: [-5.351387, -3.0378133]
                    p_value: 2.0288053e-05
                    method: paired_t
                    verdict: better
                    adjusted_p_value: 4.0576107e-05
                - name: forest
                  scores: {mse: 2.90625, rmse: 1.7047727, sse: 23.25, mae: 1.6875, max_error: 2.0, mean_error: 0.0625,
                    r2: 0.7627551, psnr: null}
                  cluster_mean_rmse: null
                  mean_loss: 2.90625
                  cluster_mean_loss: null
                  mse_interval: [2.2453018, 3.823934]
                  in_best_set: false
                  beaten_by: ridge
                  gap: 4.8125
                  gap_interval: [1.6981228, 22.307886]
                  comparison:
                    n: 8
                    mse: 2.90625
                    baseline_mse: 4.5625
                    mean_loss: 2.90625
                    baseline_mean_loss: 4.5625
                    difference: -1.65625
                    relative_change: -0.3630137
                    relative_interval: [-0.53889129, -0.14877915]
                    standard_error: 0.45053911
                    interval: [-2.7216057, -0.59089429]
                    p_value: 0.0078997447
                    method: paired_t
                    verdict: better
                    adjusted_p_value: 0.0078997447
                segments: []
            text/html:
              schema: {type: string, description: The report.}
            text/markdown:
              schema: {type: string, description: The report.}
        '400': {$ref: '#/components/responses/Unreadable'}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '413': {$ref: '#/components/responses/TooLarge'}
        '415': {$ref: '#/components/responses/UnsupportedMediaType'}
        '422': {$ref: '#/components/responses/Unusable'}
        '503': {$ref: '#/components/responses/Busy'}
  /v1/summarize:
    post:
      operationId: summarize
      tags: [operations]
      summary: Reduce a shard of rows to a small summary, to store or to merge.
      description: |-
        The summary holds centred moments, for the whole and for each segment:

            W = Σ w,  mean = Σ w x / W,  second = Σ w (x − mean)² / W

        It also holds sums by cluster and by time. Its size depends on the segments and clusters, not on
        the rows. A shard with no usable row has a summary too.
      parameters:
      - name: allow_unused_targets
        in: query
        description: 'Tables only. A joined table may have targets that no row uses, as with late labels
          or a holdout. Otherwise they fail any gate. Default: `false`.'
        schema: {type: boolean}
      - name: lags
        in: query
        description: Tables only. Over how many times dependence reaches, such as twice the forecast horizon.
          Without `time`, a row's position is its time.
        schema: {type: integer, maximum: 9007199254740992, minimum: 0, format: int64}
      - name: independent
        in: query
        description: 'Tables only. Take rows as independent, whatever their columns or their order show.
          Default: `false`.'
        schema: {type: boolean}
      - name: y_true
        in: query
        description: Tables only. The column for `y_true`. By default, the one named y_true. Repeat for
          several.
        schema:
          type: array
          items: {type: string}
      - name: y_pred
        in: query
        description: Tables only. The column for `y_pred`. By default, the one named y_pred. Repeat for
          several.
        schema:
          type: array
          items: {type: string}
      - name: sample_weight
        in: query
        description: Tables only. The column for `sample_weight`.
        schema: {type: string}
      - name: missing
        in: query
        description: 'Tables only. What a missing value does: `refuse` the request, or `drop` its row
          and count it. Default: `"refuse"`.'
        schema:
          enum: [refuse, drop]
          type: string
      - name: season
        in: query
        description: Tables only. Over how many steps the differences in `history` are taken, 1 by default.
          Beside `scale`, it says that the scales were made so.
        schema: {type: integer, maximum: 2147483648, minimum: 1, format: int64}
      - name: transform
        in: query
        description: Tables only. Of the target and the predictions. With log1p, `rmse` is the RMSLE.
        schema: {const: log1p, type: string}
      - name: baseline
        in: query
        description: Tables only. A number, or the column for `baseline`. Repeat for several.
        schema:
          type: array
          items: {type: string}
      - name: cluster
        in: query
        description: Tables only. The column for `cluster`.
        schema: {type: string}
      - name: time
        in: query
        description: Tables only. The column for `time`.
        schema: {type: string}
      - name: origin
        in: query
        description: Tables only. The column for `origin`.
        schema: {type: string}
      - name: segments
        in: query
        description: Tables only. The column for `segments`. Repeat for several.
        schema:
          type: array
          items: {type: string}
      - name: bins
        in: query
        description: 'Tables only. Segment name to a count of bands of equal size, a list of edges, or
          a period. A band holds its lower edge. A column of measurements gets five bands by default,
          and `none` keeps it as labels. Repeat for several, each as `COLUMN=RULE`: price=5, price=100,300,
          day=week or code=none.'
        schema:
          type: array
          items: {type: string}
      - name: cross
        in: query
        description: 'Tables only. Lists of segment names. Each gives a segment for every combination.
          Repeat for several, each as `COLUMN,COLUMN`: region,plan.'
        schema:
          type: array
          items: {type: string}
      - name: row_id
        in: query
        description: Tables only. The column for `row_id`.
        schema: {type: string}
      - name: scale
        in: query
        description: Tables only. The column for `scale`. Repeat for several.
        schema:
          type: array
          items: {type: string}
      - name: time_format
        in: query
        description: Tables only. A strptime pattern for dates in text, such as %d/%m/%Y. It is needed
          only where a column's own values leave day and month open.
        schema: {type: string, maxLength: 100}
      - name: loss
        in: query
        description: 'Tables only. What the verdicts, slices and ranking rest on. `pinball` takes `quantile`.
          `crps` takes `sigma` and `baseline_sigma`. Default: `"squared"`.'
        schema:
          enum: [squared, absolute, pinball, crps]
          type: string
      - name: quantile
        in: query
        description: Tables only. The quantile that the models predict, such as 0.9, for `pinball`.
        schema: {type: number, exclusiveMaximum: 1, exclusiveMinimum: 0, format: double}
      - name: sigma
        in: query
        description: Tables only. A number, or the column for `sigma`. Repeat for several.
        schema:
          type: array
          items: {type: string}
      - name: baseline_sigma
        in: query
        description: Tables only. A number, or the column for `baseline_sigma`. Repeat for several.
        schema:
          type: array
          items: {type: string}
      - name: lower
        in: query
        description: Tables only. The column for `lower`. Repeat for several.
        schema:
          type: array
          items: {type: string}
      - name: upper
        in: query
        description: Tables only. The column for `upper`. Repeat for several.
        schema:
          type: array
          items: {type: string}
      - name: level
        in: query
        description: Tables only. The stated probability of that interval, such as 0.9. With `sigma`,
          that of the central interval for `min_coverage`, 0.95 by default.
        schema: {type: number, maximum: 0.999999, minimum: 0.001, format: double}
      - name: worst_rows
        in: query
        description: 'Tables only. How many of the worst rows to list. Default: `10`.'
        schema: {type: integer, maximum: 1000, minimum: 0, format: int64}
      - name: source
        in: query
        description: Tables only. The name of this shard.
        schema: {type: string, maxLength: 1000}
      - name: names
        in: query
        description: 'Tables only. What to call each field in text and reports. Columns fill it in. Repeat
          for several, each as `FIELD=NAME`: y_pred=ridge.'
        schema:
          type: array
          items: {type: string}
      - name: na_values
        in: query
        description: 'Tables only. Further numbers and words that mean missing, such as -999 or timeout.
          An empty list, or the entry no-codes, says that other codes like -999 are real values. Repeat
          for several, each as `NUMBER|WORD|none`: -999, timeout, or none for an empty list.'
        schema:
          type: array
          items: {type: string}
      - name: delimiter
        in: query
        description: 'Tables only. CSV: the character between cells, or `tab`. By default, read off the
          header.'
        schema: {type: string, pattern: '^([\t !#-,/:-@\\^|~]|tab|\\t|comma|semicolon|space)$'}
      - name: decimal
        in: query
        description: 'Tables only. CSV: the decimal mark. By default, read off the numbers.'
        schema:
          enum: [., ',']
          type: string
      - name: totals
        in: query
        description: 'Tables only. CSV: what to do with a last row that holds totals. Default: `"refuse"`.'
        schema:
          enum: [refuse, drop, keep]
          type: string
      - name: 'on'
        in: query
        description: 'Tables only. The key column that joins several tables. With a=b, it is a, or b in
          a table that has no a. Repeat for several, each as `COLUMN`: id.'
        schema:
          type: array
          items: {type: string}
      - name: by_position
        in: query
        description: 'Tables only. Join tables that have no key, and equal numbers of rows, line by line.
          Default: `false`.'
        schema: {type: boolean}
      - name: names_from
        in: query
        description: Tables only. In a table with a row for each model and key, the column of the models.
          Each of its labels becomes a column.
        schema: {type: string}
      - name: values_from
        in: query
        description: Tables only. The column that fills those columns.
        schema: {type: string}
      - name: where
        in: query
        description: 'Tables only. A condition that rows must meet: a column, one of = != < <= > >=, and
          a value. Several with = on one column mean any of them. Repeat for several, each as `CONDITION`:
          horizon<=2.'
        schema:
          type: array
          items: {type: string}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/SummarizeRequest'}
            example:
              y_true: [3, 5, 8, 4]
              y_pred: [2, 5, 10, 5]
              worst_rows: 1
              source: monday
          text/csv:
            schema: {type: string, format: binary}
          text/tab-separated-values:
            schema: {type: string, format: binary}
          application/x-ndjson:
            schema: {type: string, format: binary}
          application/jsonl:
            schema: {type: string, format: binary}
          application/vnd.apache.parquet:
            schema: {type: string, format: binary}
          application/x-parquet:
            schema: {type: string, format: binary}
          application/vnd.apache.arrow.stream:
            schema: {type: string, format: binary}
          application/vnd.apache.arrow.file:
            schema: {type: string, format: binary}
          multipart/form-data:
            schema:
              type: object
              properties:
                files:
                  type: array
                  items: {type: string, format: binary}
                  maxItems: 100
                  description: Files of one table. With `on`, each is a table that is joined to the first,
                    and `cand.pred` names the column `pred` of cand.csv.
                history: {type: string, format: binary, description: 'For evaluate, compare and summarize:
                    past targets, which give `scale`.'}
                reference: {type: string, format: binary, description: 'For evaluate: the summary of an
                    earlier period.'}
              additionalProperties: {type: string, format: binary, description: A table that has the name
                  of its part.}
      responses:
        '200':
          description: The answer.
          headers:
            Sqerr-Version: {$ref: '#/components/headers/Sqerr-Version'}
            X-Request-ID: {$ref: '#/components/headers/X-Request-ID'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/SummarizeResult'}
              example:
                n: 4
                dropped: 0
                notes: []
                names: {}
                where: []
                left_out: null
                summary:
                  format: 4
                  fields: []
                  lags: null
                  independent: false
                  bins: {}
                  transform: null
                  season: null
                  outputs: false
                  names: {}
                  n: 4
                  dropped: 0
                  unscored: 0
                  unexplained: 0
                  unused_targets: 0
                  whole:
                    labels: [null]
                    figures:
                      target:
                        count: [4]
                        weight: [4.0]
                        weight_low: [0.0]
                        weight_exponent: [0]
                        mean: [5.0]
                        mean_low: [0.0]
                        largest: [8.0]
                        second: [0.013671875]
                      error:
                        count: [4]
                        weight: [4.0]
                        weight_low: [0.0]
                        weight_exponent: [0]
                        mean: [-0.5]
                        mean_low: [0.0]
                        largest: [2.0]
                        second: [0.078125]
                      absolute:
                        count: [4]
                        weight: [4.0]
                        weight_low: [0.0]
                        weight_exponent: [0]
                        mean: [1.0]
                        mean_low: [0.0]
                        largest: [2.0]
                      squared:
                        count: [4]
                        weight: [4.0]
                        weight_low: [0.0]
                        weight_exponent: [0]
                        mean: [1.5]
                        mean_low: [0.0]
                        largest: [4.0]
                        second: [0.03515625]
                        third: [0.005859375]
                    accumulators:
                      by_position:
                        sizes: [4]
                        place: [0, 1, 2, 3]
                        share: [0.25, 0.25, 0.25, 0.25]
                        z:
                          squared: [-0.125, -0.375, 0.625, -0.125]
                      regressed_rows:
                        limit: 1
                        rows: []
                      row_sample:
                        smallest: [23408063641532, 4918933526344713, 7221402587793655, 7221402587811298]
                      screen:
                        sums:
                        - kind: position
                          name: ''
                          level: -2000
                          places: [0.0, 1.0, 2.0, 3.0]
                          exponents: [2]
                          table: [1.0, 0.25, 0.0625, 0.00390625, 1.0, 0.0, 0.0, 0.0, 1.0, -0.5, 0.25,
                            0.0625, 1.0, -0.25, 0.0625, 0.00390625]
                        outcomes:
                        - kind: position
                          name: ''
                          rows: 4
                          design_effects: [0.0, 0.0]
                          degrees_of_freedom: [2.0, 2.0]
                        nested: []
                        is_discrete: false
                      shards:
                        shards:
                        - name: monday
                          digest: 652b9a92902a7566
                          rows: 4
                          observations: {digest: c25e9ac14cf7386b, is_telling: false}
                          is_telling: false
                      worst_rows:
                        limit: 1
                        rows:
                        - row: 2
                          row_id: null
                          source: monday
                          y_true: 8.0
                          y_pred: 10.0
                          weight: 1.0
                          baseline: null
                          segments: {}
                          error: -2.0
                          difference: 0.0
                          time: null
                          keys: null
                  segments: {}
                  table_rows: null
        '400': {$ref: '#/components/responses/Unreadable'}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '413': {$ref: '#/components/responses/TooLarge'}
        '415': {$ref: '#/components/responses/UnsupportedMediaType'}
        '422': {$ref: '#/components/responses/Unusable'}
        '503': {$ref: '#/components/responses/Busy'}
  /v1/merge:
    post:
      operationId: merge
      tags: [operations]
      summary: Merge summaries into the answer that evaluate gives for all their rows.
      description: |-
        Moments pool without loss, in any order and as a tree:

            mean = Σ Wᵢ meanᵢ / Σ Wᵢ
            second = Σ Wᵢ (secondᵢ + (meanᵢ − mean)²) / Σ Wᵢ

        The answer agrees with evaluate to 1e-12, but calibration is null, as it needs all rows at once.
        Where a test rests on the rows' order alone, it is close to evaluate's, and the order of the
        summaries counts. The same rows twice are refused.
      parameters: []
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/MergeRequest'}
            example:
              summaries:
              - format: 4
                fields: []
                lags: null
                independent: false
                bins: {}
                transform: null
                season: null
                outputs: false
                names: {}
                n: 4
                dropped: 0
                unscored: 0
                unexplained: 0
                unused_targets: 0
                whole:
                  labels: [null]
                  figures:
                    target:
                      count: [4]
                      weight: [4.0]
                      weight_low: [0.0]
                      weight_exponent: [0]
                      mean: [5.0]
                      mean_low: [0.0]
                      largest: [8.0]
                      second: [0.013671875]
                    error:
                      count: [4]
                      weight: [4.0]
                      weight_low: [0.0]
                      weight_exponent: [0]
                      mean: [-0.5]
                      mean_low: [0.0]
                      largest: [2.0]
                      second: [0.078125]
                    absolute:
                      count: [4]
                      weight: [4.0]
                      weight_low: [0.0]
                      weight_exponent: [0]
                      mean: [1.0]
                      mean_low: [0.0]
                      largest: [2.0]
                    squared:
                      count: [4]
                      weight: [4.0]
                      weight_low: [0.0]
                      weight_exponent: [0]
                      mean: [1.5]
                      mean_low: [0.0]
                      largest: [4.0]
                      second: [0.03515625]
                      third: [0.005859375]
                  accumulators:
                    by_position:
                      sizes: [4]
                      place: [0, 1, 2, 3]
                      share: [0.25, 0.25, 0.25, 0.25]
                      z:
                        squared: [-0.125, -0.375, 0.625, -0.125]
                    regressed_rows:
                      limit: 1
                      rows: []
                    row_sample:
                      smallest: [23408063641532, 4918933526344713, 7221402587793655, 7221402587811298]
                    screen:
                      sums:
                      - kind: position
                        name: ''
                        level: -2000
                        places: [0.0, 1.0, 2.0, 3.0]
                        exponents: [2]
                        table: [1.0, 0.25, 0.0625, 0.00390625, 1.0, 0.0, 0.0, 0.0, 1.0, -0.5, 0.25, 0.0625,
                          1.0, -0.25, 0.0625, 0.00390625]
                      outcomes:
                      - kind: position
                        name: ''
                        rows: 4
                        design_effects: [0.0, 0.0]
                        degrees_of_freedom: [2.0, 2.0]
                      nested: []
                      is_discrete: false
                    shards:
                      shards:
                      - name: monday
                        digest: 652b9a92902a7566
                        rows: 4
                        observations: {digest: c25e9ac14cf7386b, is_telling: false}
                        is_telling: false
                    worst_rows:
                      limit: 1
                      rows:
                      - row: 2
                        row_id: null
                        source: monday
                        y_true: 8.0
                        y_pred: 10.0
                        weight: 1.0
                        baseline: null
                        segments: {}
                        error: -2.0
                        difference: 0.0
                        time: null
                        keys: null
                segments: {}
                table_rows: null
              - format: 4
                fields: []
                lags: null
                independent: false
                bins: {}
                transform: null
                season: null
                outputs: false
                names: {}
                n: 2
                dropped: 0
                unscored: 0
                unexplained: 0
                unused_targets: 0
                whole:
                  labels: [null]
                  figures:
                    target:
                      count: [2]
                      weight: [2.0]
                      weight_low: [0.0]
                      weight_exponent: [0]
                      mean: [4.0]
                      mean_low: [0.0]
                      largest: [6.0]
                      second: [0.0625]
                    error:
                      count: [2]
                      weight: [2.0]
                      weight_low: [0.0]
                      weight_exponent: [0]
                      mean: [-1.0]
                      mean_low: [0.0]
                      largest: [3.0]
                      second: [0.25]
                    absolute:
                      count: [2]
                      weight: [2.0]
                      weight_low: [0.0]
                      weight_exponent: [0]
                      mean: [2.0]
                      mean_low: [0.0]
                      largest: [3.0]
                    squared:
                      count: [2]
                      weight: [2.0]
                      weight_low: [0.0]
                      weight_exponent: [0]
                      mean: [5.0]
                      mean_low: [0.0]
                      largest: [9.0]
                      second: [0.0625]
                      third: [0.0]
                  accumulators:
                    by_position:
                      sizes: [2]
                      place: [0, 1]
                      share: [0.5, 0.5]
                      z:
                        squared: [-2.0, 2.0]
                    regressed_rows:
                      limit: 1
                      rows: []
                    row_sample:
                      smallest: [7221402587758716, 7221402587813564]
                    screen:
                      sums: []
                      outcomes:
                      - kind: position
                        name: ''
                        rows: 2
                        design_effects: [0.0, 0.0]
                        degrees_of_freedom: [4.0, 4.0]
                      nested: []
                      is_discrete: false
                    shards:
                      shards:
                      - name: null
                        digest: 63e12109af10dae8
                        rows: 2
                        observations: {digest: d7850278a1a20a75, is_telling: false}
                        is_telling: false
                    worst_rows:
                      limit: 1
                      rows:
                      - row: 1
                        row_id: null
                        source: null
                        y_true: 2.0
                        y_pred: 5.0
                        weight: 1.0
                        baseline: null
                        segments: {}
                        error: -3.0
                        difference: 0.0
                        time: null
                        keys: null
                segments: {}
                table_rows: null
              worst_rows: 1
              max_rmse: 2
      responses:
        '200':
          description: The answer.
          headers:
            Sqerr-Version: {$ref: '#/components/headers/Sqerr-Version'}
            X-Request-ID: {$ref: '#/components/headers/X-Request-ID'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/MergeResult'}
              example:
                n: 6
                dropped: 0
                notes:
                - {code: needs-all-rows, field: decomposition.calibration, message: 'Calibration needs
                    all rows at once, so an evaluation from parts has none.'}
                names: {data: monday}
                where: []
                left_out: null
                gate:
                  passed: true
                  checks:
                  - {rule: max_rmse, passed: true, detail: 'The RMSE is 1.633, within the limit of 2.',
                    value: 1.6329932, limit: 2.0}
                confidence: 0.95
                method: paired_t
                method_reason: No dependence was declared, and the rows show none.
                dependent_on: []
                holds_for: The answer holds for new rows like these.
                only_on: null
                advice: null
                ordered_columns: []
                loss: squared
                quantile: null
                transform: null
                scaled: false
                season: null
                comparison: null
                scores: {mse: 2.6666667, rmse: 1.6329932, sse: 16.0, mae: 1.3333333, max_error: 3.0, mean_error: -0.66666667,
                  r2: 0.31428571, psnr: null}
                cluster_mean_rmse: null
                mean_loss: 2.6666667
                cluster_mean_loss: null
                mse_interval: [0.12106496, 9.7739626]
                rmse_interval: [0.3479439, 3.1263337]
                uncertainty: null
                decomposition: {mse: 2.6666667, mean_error: -0.66666667, mean_error_squared: 0.44444444,
                  error_variance: 2.2222222, calibration: null}
                segments: []
                timeline: null
                change: null
                detectable_change: null
                worst_run: null
                drift: null
                findings: null
                slice_search: null
                worst_rows:
                - row: 1
                  row_id: null
                  source: null
                  time: null
                  keys: null
                  y_true: 2.0
                  y_pred: 5.0
                  baseline: null
                  segments: {}
                  share: 0.5625
                regressed_rows: []
                summary:
                  format: 4
                  fields: []
                  lags: null
                  independent: false
                  bins: {}
                  transform: null
                  season: null
                  outputs: false
                  names: {data: monday}
                  n: 6
                  dropped: 0
                  unscored: 0
                  unexplained: 0
                  unused_targets: 0
                  whole:
                    labels: [null]
                    figures:
                      target:
                        count: [6]
                        weight: [0.75]
                        weight_low: [0.0]
                        weight_exponent: [3]
                        mean: [4.6666667]
                        mean_low: [0.0]
                        largest: [8.0]
                        second: [0.015190972]
                      error:
                        count: [6]
                        weight: [0.75]
                        weight_low: [0.0]
                        weight_exponent: [3]
                        mean: [-0.66666667]
                        mean_low: [0.0]
                        largest: [3.0]
                        second: [0.13888889]
                      absolute:
                        count: [6]
                        weight: [0.75]
                        weight_low: [0.0]
                        weight_exponent: [3]
                        mean: [1.3333333]
                        mean_low: [0.0]
                        largest: [3.0]
                      squared:
                        count: [6]
                        weight: [0.75]
                        weight_low: [0.0]
                        weight_exponent: [3]
                        mean: [2.6666667]
                        mean_low: [0.0]
                        largest: [9.0]
                        second: [0.037326389]
                        third: [0.0090964988]
                    accumulators:
                      by_position:
                        sizes: [6]
                        place: [0, 1, 2, 3, 4, 5]
                        share: [0.16666667, 0.16666667, 0.16666667, 0.16666667, 0.16666667, 0.16666667]
                        z:
                          squared: [-0.27777778, -0.44444444, 0.22222222, -0.27777778, -0.27777778, 1.0555556]
                      regressed_rows:
                        limit: 1
                        rows: []
                      row_sample:
                        smallest: [23408063641532, 4918933526344713, 7221402587758716, 7221402587793655,
                          7221402587811298, 7221402587813564]
                      screen:
                        sums:
                        - kind: position
                          name: ''
                          level: -2000
                          places: [0.0, 1.0, 2.0, 3.0]
                          exponents: [2]
                          table: [1.0, 0.25, 0.0625, 0.00390625, 1.0, 0.0, 0.0, 0.0, 1.0, -0.5, 0.25,
                            0.0625, 1.0, -0.25, 0.0625, 0.00390625]
                        outcomes:
                        - kind: position
                          name: ''
                          rows: 6
                          design_effects: [0.0, 0.0]
                          degrees_of_freedom: [6.0, 6.0]
                        nested: []
                        is_discrete: false
                      shards:
                        shards:
                        - name: monday
                          digest: 652b9a92902a7566
                          rows: 4
                          observations: {digest: c25e9ac14cf7386b, is_telling: false}
                          is_telling: false
                        - name: null
                          digest: 63e12109af10dae8
                          rows: 2
                          observations: {digest: d7850278a1a20a75, is_telling: false}
                          is_telling: false
                      worst_rows:
                        limit: 1
                        rows:
                        - row: 1
                          row_id: null
                          source: null
                          y_true: 2.0
                          y_pred: 5.0
                          weight: 1.0
                          baseline: null
                          segments: {}
                          error: -3.0
                          difference: 0.0
                          time: null
                          keys: null
                  segments: {}
                  table_rows: null
            text/html:
              schema: {type: string, description: The report.}
            text/markdown:
              schema: {type: string, description: The report.}
        '400': {$ref: '#/components/responses/Unreadable'}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '413': {$ref: '#/components/responses/TooLarge'}
        '415': {$ref: '#/components/responses/UnsupportedMediaType'}
        '422': {$ref: '#/components/responses/Unusable'}
        '503': {$ref: '#/components/responses/Busy'}
  /v1/gradient:
    post:
      operationId: gradient
      tags: [operations]
      summary: A loss, with its gradient and Hessian.
      description: |-
        With p the prediction after the link, and e = y_true − p, each value's loss is:

            squared        e²
            absolute       |e|
            huber          e²/2 where |e| ≤ delta, else delta (|e| − delta/2)
            cross_entropy  −y ln p − (1 − y) ln(1 − p)

        The derivatives are those of the reduced `value` with respect to `y_pred`. For the mean squared
        error of n values, the gradient is 2 (y_pred − y_true) / n.
      parameters:
      - name: y_true
        in: query
        description: Tables only. The column for `y_true`. By default, the one named y_true. Repeat for
          several.
        schema:
          type: array
          items: {type: string}
      - name: y_pred
        in: query
        description: Tables only. The column for `y_pred`. By default, the one named y_pred. Repeat for
          several.
        schema:
          type: array
          items: {type: string}
      - name: sample_weight
        in: query
        description: Tables only. The column for `sample_weight`.
        schema: {type: string}
      - name: loss
        in: query
        description: 'Tables only. The loss. `cross_entropy` is binary. Default: `"squared"`.'
        schema:
          enum: [squared, absolute, huber, cross_entropy]
          type: string
      - name: delta
        in: query
        description: 'Tables only. Where the Huber loss turns linear. Default: `1.0`.'
        schema: {type: number, exclusiveMinimum: 0, format: double}
      - name: link
        in: query
        description: 'Tables only. With `sigmoid`, `y_pred` holds logits. Default: `"identity"`.'
        schema:
          enum: [identity, sigmoid]
          type: string
      - name: reduction
        in: query
        description: 'Tables only. The weighted mean or sum of all values. Default: `"mean"`.'
        schema:
          enum: [mean, sum]
          type: string
      - name: hessian
        in: query
        description: 'Tables only. Also return the diagonal of the Hessian. Default: `false`.'
        schema: {type: boolean}
      - name: names
        in: query
        description: 'Tables only. What to call each field in text and reports. Columns fill it in. Repeat
          for several, each as `FIELD=NAME`: y_pred=ridge.'
        schema:
          type: array
          items: {type: string}
      - name: na_values
        in: query
        description: 'Tables only. Further numbers and words that mean missing, such as -999 or timeout.
          An empty list, or the entry no-codes, says that other codes like -999 are real values. Repeat
          for several, each as `NUMBER|WORD|none`: -999, timeout, or none for an empty list.'
        schema:
          type: array
          items: {type: string}
      - name: delimiter
        in: query
        description: 'Tables only. CSV: the character between cells, or `tab`. By default, read off the
          header.'
        schema: {type: string, pattern: '^([\t !#-,/:-@\\^|~]|tab|\\t|comma|semicolon|space)$'}
      - name: decimal
        in: query
        description: 'Tables only. CSV: the decimal mark. By default, read off the numbers.'
        schema:
          enum: [., ',']
          type: string
      - name: totals
        in: query
        description: 'Tables only. CSV: what to do with a last row that holds totals. Default: `"refuse"`.'
        schema:
          enum: [refuse, drop, keep]
          type: string
      - name: 'on'
        in: query
        description: 'Tables only. The key column that joins several tables. With a=b, it is a, or b in
          a table that has no a. Repeat for several, each as `COLUMN`: id.'
        schema:
          type: array
          items: {type: string}
      - name: by_position
        in: query
        description: 'Tables only. Join tables that have no key, and equal numbers of rows, line by line.
          Default: `false`.'
        schema: {type: boolean}
      - name: names_from
        in: query
        description: Tables only. In a table with a row for each model and key, the column of the models.
          Each of its labels becomes a column.
        schema: {type: string}
      - name: values_from
        in: query
        description: Tables only. The column that fills those columns.
        schema: {type: string}
      - name: where
        in: query
        description: 'Tables only. A condition that rows must meet: a column, one of = != < <= > >=, and
          a value. Several with = on one column mean any of them. Repeat for several, each as `CONDITION`:
          horizon<=2.'
        schema:
          type: array
          items: {type: string}
      - name: time_format
        in: query
        description: Tables only. A strptime pattern for dates in text, such as %d/%m/%Y. It is needed
          only where a column's own values leave day and month open.
        schema: {type: string, maxLength: 100}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/GradientRequest'}
            example:
              y_true: [3, 5, 8]
              y_pred: [2.5, 5, 10]
              hessian: true
          text/csv:
            schema: {type: string, format: binary}
          text/tab-separated-values:
            schema: {type: string, format: binary}
          application/x-ndjson:
            schema: {type: string, format: binary}
          application/jsonl:
            schema: {type: string, format: binary}
          application/vnd.apache.parquet:
            schema: {type: string, format: binary}
          application/x-parquet:
            schema: {type: string, format: binary}
          application/vnd.apache.arrow.stream:
            schema: {type: string, format: binary}
          application/vnd.apache.arrow.file:
            schema: {type: string, format: binary}
          multipart/form-data:
            schema:
              type: object
              properties:
                files:
                  type: array
                  items: {type: string, format: binary}
                  maxItems: 100
                  description: Files of one table. With `on`, each is a table that is joined to the first,
                    and `cand.pred` names the column `pred` of cand.csv.
                history: {type: string, format: binary, description: 'For evaluate, compare and summarize:
                    past targets, which give `scale`.'}
                reference: {type: string, format: binary, description: 'For evaluate: the summary of an
                    earlier period.'}
              additionalProperties: {type: string, format: binary, description: A table that has the name
                  of its part.}
      responses:
        '200':
          description: The answer.
          headers:
            Sqerr-Version: {$ref: '#/components/headers/Sqerr-Version'}
            X-Request-ID: {$ref: '#/components/headers/X-Request-ID'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/GradientResult'}
              example:
                n: 3
                dropped: 0
                notes: []
                names: {}
                where: []
                left_out: null
                value: 1.4166667
                gradient: [-0.33333333, 0.0, 1.3333333]
                hessian: [0.66666667, 0.66666667, 0.66666667]
        '400': {$ref: '#/components/responses/Unreadable'}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '413': {$ref: '#/components/responses/TooLarge'}
        '415': {$ref: '#/components/responses/UnsupportedMediaType'}
        '422': {$ref: '#/components/responses/Unusable'}
        '503': {$ref: '#/components/responses/Busy'}
  /v1/best-constant:
    post:
      operationId: best_constant
      tags: [operations]
      summary: The constant with the least squared error, overall and by group.
      description: |-
        The mean is best, and its MSE is the variance:

            mse(c) = variance + (c − mean)²

        With `group`, each group's mean is the Bayes rule, and

            mse = within_variance + between_variance
      parameters:
      - name: y_true
        in: query
        description: Tables only. The column for `y_true`. By default, the one named y_true.
        schema: {type: string}
      - name: group
        in: query
        description: Tables only. The column for `group`.
        schema: {type: string}
      - name: sample_weight
        in: query
        description: Tables only. The column for `sample_weight`.
        schema: {type: string}
      - name: candidates
        in: query
        description: Tables only. Constants to compare with the best. Repeat for several.
        schema:
          type: array
          items: {type: number, format: double}
      - name: missing
        in: query
        description: 'Tables only. What a missing value does: `refuse` the request, or `drop` its row
          and count it. Default: `"refuse"`.'
        schema:
          enum: [refuse, drop]
          type: string
      - name: names
        in: query
        description: 'Tables only. What to call each field in text and reports. Columns fill it in. Repeat
          for several, each as `FIELD=NAME`: y_pred=ridge.'
        schema:
          type: array
          items: {type: string}
      - name: na_values
        in: query
        description: 'Tables only. Further numbers and words that mean missing, such as -999 or timeout.
          An empty list, or the entry no-codes, says that other codes like -999 are real values. Repeat
          for several, each as `NUMBER|WORD|none`: -999, timeout, or none for an empty list.'
        schema:
          type: array
          items: {type: string}
      - name: delimiter
        in: query
        description: 'Tables only. CSV: the character between cells, or `tab`. By default, read off the
          header.'
        schema: {type: string, pattern: '^([\t !#-,/:-@\\^|~]|tab|\\t|comma|semicolon|space)$'}
      - name: decimal
        in: query
        description: 'Tables only. CSV: the decimal mark. By default, read off the numbers.'
        schema:
          enum: [., ',']
          type: string
      - name: totals
        in: query
        description: 'Tables only. CSV: what to do with a last row that holds totals. Default: `"refuse"`.'
        schema:
          enum: [refuse, drop, keep]
          type: string
      - name: 'on'
        in: query
        description: 'Tables only. The key column that joins several tables. With a=b, it is a, or b in
          a table that has no a. Repeat for several, each as `COLUMN`: id.'
        schema:
          type: array
          items: {type: string}
      - name: by_position
        in: query
        description: 'Tables only. Join tables that have no key, and equal numbers of rows, line by line.
          Default: `false`.'
        schema: {type: boolean}
      - name: names_from
        in: query
        description: Tables only. In a table with a row for each model and key, the column of the models.
          Each of its labels becomes a column.
        schema: {type: string}
      - name: values_from
        in: query
        description: Tables only. The column that fills those columns.
        schema: {type: string}
      - name: where
        in: query
        description: 'Tables only. A condition that rows must meet: a column, one of = != < <= > >=, and
          a value. Several with = on one column mean any of them. Repeat for several, each as `CONDITION`:
          horizon<=2.'
        schema:
          type: array
          items: {type: string}
      - name: time_format
        in: query
        description: Tables only. A strptime pattern for dates in text, such as %d/%m/%Y. It is needed
          only where a column's own values leave day and month open.
        schema: {type: string, maxLength: 100}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/BestConstantRequest'}
            example:
              y_true: [1, 3, 10, 14]
              group: [a, a, b, b]
              candidates: [12]
          text/csv:
            schema: {type: string, format: binary}
          text/tab-separated-values:
            schema: {type: string, format: binary}
          application/x-ndjson:
            schema: {type: string, format: binary}
          application/jsonl:
            schema: {type: string, format: binary}
          application/vnd.apache.parquet:
            schema: {type: string, format: binary}
          application/x-parquet:
            schema: {type: string, format: binary}
          application/vnd.apache.arrow.stream:
            schema: {type: string, format: binary}
          application/vnd.apache.arrow.file:
            schema: {type: string, format: binary}
          multipart/form-data:
            schema:
              type: object
              properties:
                files:
                  type: array
                  items: {type: string, format: binary}
                  maxItems: 100
                  description: Files of one table. With `on`, each is a table that is joined to the first,
                    and `cand.pred` names the column `pred` of cand.csv.
                history: {type: string, format: binary, description: 'For evaluate, compare and summarize:
                    past targets, which give `scale`.'}
                reference: {type: string, format: binary, description: 'For evaluate: the summary of an
                    earlier period.'}
              additionalProperties: {type: string, format: binary, description: A table that has the name
                  of its part.}
      responses:
        '200':
          description: The answer.
          headers:
            Sqerr-Version: {$ref: '#/components/headers/Sqerr-Version'}
            X-Request-ID: {$ref: '#/components/headers/X-Request-ID'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/BestConstantResult'}
              example:
                n: 4
                dropped: 0
                notes: []
                names: {}
                where: []
                left_out: null
                constant: 7.0
                mse: 27.5
                median: 6.5
                median_mae: 5.0
                candidates:
                - {constant: 12.0, mse: 52.5, excess: 25.0, derivative: 10.0}
                groups:
                - {value: a, n: 2, constant: 2.0, mse: 1.0}
                - {value: b, n: 2, constant: 12.0, mse: 4.0}
                within_variance: 2.5
                between_variance: 25.0
        '400': {$ref: '#/components/responses/Unreadable'}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '413': {$ref: '#/components/responses/TooLarge'}
        '415': {$ref: '#/components/responses/UnsupportedMediaType'}
        '422': {$ref: '#/components/responses/Unusable'}
        '503': {$ref: '#/components/responses/Busy'}
  /v1/ols:
    post:
      operationId: ols
      tags: [operations]
      summary: Least squares, with standard errors and intervals, to 13 digits or more.
      description: |-
        Finds the b that minimises Σ w (y − X b)². With A = (XᵀW X)⁻¹, residuals e and leverages h, its
        covariance is

            classical  residual_sd² · A
            hc3        A · Σ (w e / (1 − h))² x xᵀ · A
            cluster    A · Σ s sᵀ · A · G / (G − 1) · (n − 1) / (n − rank)

        where s is the sum of w e x over one of G clusters. Intervals and p-values use Student's t on
        n − rank degrees of freedom, or on G − 1.

        Columns that depend on each other get the coefficients of least norm, no standard errors, and a
        note that names them.
      parameters:
      - name: x
        in: query
        description: Tables only. The column for `x`. Repeat for several.
        schema:
          type: array
          items: {type: string}
      - name: y
        in: query
        description: Tables only. The column for `y`. By default, the one named y.
        schema: {type: string}
      - name: factors
        in: query
        description: Tables only. The column for `factors`. Repeat for several.
        schema:
          type: array
          items: {type: string}
      - name: x_names
        in: query
        description: 'Tables only. The names of the columns of `x`. Tables and frames fill it in. Repeat
          for several, each as `NAME`: rooms.'
        schema:
          type: array
          items: {type: string}
      - name: sample_weight
        in: query
        description: Tables only. The column for `sample_weight`.
        schema: {type: string}
      - name: fit_intercept
        in: query
        description: 'Tables only. Whether the model has a constant term. Default: `true`.'
        schema: {type: boolean}
      - name: degree
        in: query
        description: 'Tables only. Fits a polynomial in a single column. Default: `1`.'
        schema: {type: integer, maximum: 20, minimum: 1, format: int64}
      - name: covariance
        in: query
        description: 'Tables only. `hc3` gives standard errors that allow for an uneven spread. Default:
          `"classical"`.'
        schema:
          enum: [classical, hc3]
          type: string
      - name: cluster
        in: query
        description: Tables only. The column for `cluster`.
        schema: {type: string}
      - name: confidence
        in: query
        description: 'Tables only. Of all intervals. Default: `0.95`.'
        schema: {type: number, exclusiveMaximum: 1, exclusiveMinimum: 0, format: double}
      - name: missing
        in: query
        description: 'Tables only. What a missing value does: `refuse` the request, or `drop` its row
          and count it. Default: `"refuse"`.'
        schema:
          enum: [refuse, drop]
          type: string
      - name: names
        in: query
        description: 'Tables only. What to call each field in text and reports. Columns fill it in. Repeat
          for several, each as `FIELD=NAME`: y_pred=ridge.'
        schema:
          type: array
          items: {type: string}
      - name: na_values
        in: query
        description: 'Tables only. Further numbers and words that mean missing, such as -999 or timeout.
          An empty list, or the entry no-codes, says that other codes like -999 are real values. Repeat
          for several, each as `NUMBER|WORD|none`: -999, timeout, or none for an empty list.'
        schema:
          type: array
          items: {type: string}
      - name: delimiter
        in: query
        description: 'Tables only. CSV: the character between cells, or `tab`. By default, read off the
          header.'
        schema: {type: string, pattern: '^([\t !#-,/:-@\\^|~]|tab|\\t|comma|semicolon|space)$'}
      - name: decimal
        in: query
        description: 'Tables only. CSV: the decimal mark. By default, read off the numbers.'
        schema:
          enum: [., ',']
          type: string
      - name: totals
        in: query
        description: 'Tables only. CSV: what to do with a last row that holds totals. Default: `"refuse"`.'
        schema:
          enum: [refuse, drop, keep]
          type: string
      - name: 'on'
        in: query
        description: 'Tables only. The key column that joins several tables. With a=b, it is a, or b in
          a table that has no a. Repeat for several, each as `COLUMN`: id.'
        schema:
          type: array
          items: {type: string}
      - name: by_position
        in: query
        description: 'Tables only. Join tables that have no key, and equal numbers of rows, line by line.
          Default: `false`.'
        schema: {type: boolean}
      - name: names_from
        in: query
        description: Tables only. In a table with a row for each model and key, the column of the models.
          Each of its labels becomes a column.
        schema: {type: string}
      - name: values_from
        in: query
        description: Tables only. The column that fills those columns.
        schema: {type: string}
      - name: where
        in: query
        description: 'Tables only. A condition that rows must meet: a column, one of = != < <= > >=, and
          a value. Several with = on one column mean any of them. Repeat for several, each as `CONDITION`:
          horizon<=2.'
        schema:
          type: array
          items: {type: string}
      - name: time_format
        in: query
        description: Tables only. A strptime pattern for dates in text, such as %d/%m/%Y. It is needed
          only where a column's own values leave day and month open.
        schema: {type: string, maxLength: 100}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/OlsRequest'}
            example:
              x: [1, 2, 3, 4, 5]
              y: [1.3, 2, 3.1, 4.5, 7]
              x_new: [6]
          text/csv:
            schema: {type: string, format: binary}
          text/tab-separated-values:
            schema: {type: string, format: binary}
          application/x-ndjson:
            schema: {type: string, format: binary}
          application/jsonl:
            schema: {type: string, format: binary}
          application/vnd.apache.parquet:
            schema: {type: string, format: binary}
          application/x-parquet:
            schema: {type: string, format: binary}
          application/vnd.apache.arrow.stream:
            schema: {type: string, format: binary}
          application/vnd.apache.arrow.file:
            schema: {type: string, format: binary}
          multipart/form-data:
            schema:
              type: object
              properties:
                files:
                  type: array
                  items: {type: string, format: binary}
                  maxItems: 100
                  description: Files of one table. With `on`, each is a table that is joined to the first,
                    and `cand.pred` names the column `pred` of cand.csv.
                history: {type: string, format: binary, description: 'For evaluate, compare and summarize:
                    past targets, which give `scale`.'}
                reference: {type: string, format: binary, description: 'For evaluate: the summary of an
                    earlier period.'}
              additionalProperties: {type: string, format: binary, description: A table that has the name
                  of its part.}
      responses:
        '200':
          description: The answer.
          headers:
            Sqerr-Version: {$ref: '#/components/headers/Sqerr-Version'}
            X-Request-ID: {$ref: '#/components/headers/X-Request-ID'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/OlsResult'}
              example:
                n: 5
                dropped: 0
                notes: []
                names: {}
                where: []
                left_out: null
                terms:
                - name: intercept
                  coefficient: -0.59
                  standard_error: 0.64851112
                  interval: [-2.6538518, 1.4738518]
                  p_value: 0.43001591
                - name: x
                  coefficient: 1.39
                  standard_error: 0.19553346
                  interval: [0.76772527, 2.0122747]
                  p_value: 0.005727763
                reference_levels: {}
                covariance: classical
                clusters: null
                confidence: 0.95
                coefficients: [1.39]
                intercept: -0.59
                standard_errors: [0.19553346]
                intercept_standard_error: 0.64851112
                p_values: [0.005727763]
                intercept_p_value: 0.43001591
                residual_sd: 0.61833109
                mse: 0.2294
                rmse: 0.4789572
                r2: 0.94396131
                adjusted_r2: 0.92528174
                log_likelihood: -3.4139725
                aic: 10.827945
                bic: 10.046821
                rank: 2
                condition_number: 1.0
                predictions: [7.75]
                prediction_intervals:
                - [4.8983789, 10.601621]
            text/html:
              schema: {type: string, description: The report.}
            text/markdown:
              schema: {type: string, description: The report.}
        '400': {$ref: '#/components/responses/Unreadable'}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '413': {$ref: '#/components/responses/TooLarge'}
        '415': {$ref: '#/components/responses/UnsupportedMediaType'}
        '422': {$ref: '#/components/responses/Unusable'}
        '503': {$ref: '#/components/responses/Busy'}
  /v1/decompose:
    post:
      operationId: decompose
      tags: [operations]
      summary: Split the MSE into offset and spread, and into calibration terms.
      description: |-
        Both lines add up exactly:

            mse = mean_error_squared + error_variance
            mse = miscalibration − discrimination + uncertainty

        The second line rests on the isotonic estimate of E[y_true | y_pred].
      parameters:
      - name: y_true
        in: query
        description: Tables only. The column for `y_true`. By default, the one named y_true.
        schema: {type: string}
      - name: y_pred
        in: query
        description: Tables only. The column for `y_pred`. By default, the one named y_pred.
        schema: {type: string}
      - name: sample_weight
        in: query
        description: Tables only. The column for `sample_weight`.
        schema: {type: string}
      - name: missing
        in: query
        description: 'Tables only. What a missing value does: `refuse` the request, or `drop` its row
          and count it. Default: `"refuse"`.'
        schema:
          enum: [refuse, drop]
          type: string
      - name: names
        in: query
        description: 'Tables only. What to call each field in text and reports. Columns fill it in. Repeat
          for several, each as `FIELD=NAME`: y_pred=ridge.'
        schema:
          type: array
          items: {type: string}
      - name: na_values
        in: query
        description: 'Tables only. Further numbers and words that mean missing, such as -999 or timeout.
          An empty list, or the entry no-codes, says that other codes like -999 are real values. Repeat
          for several, each as `NUMBER|WORD|none`: -999, timeout, or none for an empty list.'
        schema:
          type: array
          items: {type: string}
      - name: delimiter
        in: query
        description: 'Tables only. CSV: the character between cells, or `tab`. By default, read off the
          header.'
        schema: {type: string, pattern: '^([\t !#-,/:-@\\^|~]|tab|\\t|comma|semicolon|space)$'}
      - name: decimal
        in: query
        description: 'Tables only. CSV: the decimal mark. By default, read off the numbers.'
        schema:
          enum: [., ',']
          type: string
      - name: totals
        in: query
        description: 'Tables only. CSV: what to do with a last row that holds totals. Default: `"refuse"`.'
        schema:
          enum: [refuse, drop, keep]
          type: string
      - name: 'on'
        in: query
        description: 'Tables only. The key column that joins several tables. With a=b, it is a, or b in
          a table that has no a. Repeat for several, each as `COLUMN`: id.'
        schema:
          type: array
          items: {type: string}
      - name: by_position
        in: query
        description: 'Tables only. Join tables that have no key, and equal numbers of rows, line by line.
          Default: `false`.'
        schema: {type: boolean}
      - name: names_from
        in: query
        description: Tables only. In a table with a row for each model and key, the column of the models.
          Each of its labels becomes a column.
        schema: {type: string}
      - name: values_from
        in: query
        description: Tables only. The column that fills those columns.
        schema: {type: string}
      - name: where
        in: query
        description: 'Tables only. A condition that rows must meet: a column, one of = != < <= > >=, and
          a value. Several with = on one column mean any of them. Repeat for several, each as `CONDITION`:
          horizon<=2.'
        schema:
          type: array
          items: {type: string}
      - name: time_format
        in: query
        description: Tables only. A strptime pattern for dates in text, such as %d/%m/%Y. It is needed
          only where a column's own values leave day and month open.
        schema: {type: string, maxLength: 100}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/DecomposeRequest'}
            example:
              y_true: [1, 3, 2, 6]
              y_pred: [0, 2, 4, 5]
          text/csv:
            schema: {type: string, format: binary}
          text/tab-separated-values:
            schema: {type: string, format: binary}
          application/x-ndjson:
            schema: {type: string, format: binary}
          application/jsonl:
            schema: {type: string, format: binary}
          application/vnd.apache.parquet:
            schema: {type: string, format: binary}
          application/x-parquet:
            schema: {type: string, format: binary}
          application/vnd.apache.arrow.stream:
            schema: {type: string, format: binary}
          application/vnd.apache.arrow.file:
            schema: {type: string, format: binary}
          multipart/form-data:
            schema:
              type: object
              properties:
                files:
                  type: array
                  items: {type: string, format: binary}
                  maxItems: 100
                  description: Files of one table. With `on`, each is a table that is joined to the first,
                    and `cand.pred` names the column `pred` of cand.csv.
                history: {type: string, format: binary, description: 'For evaluate, compare and summarize:
                    past targets, which give `scale`.'}
                reference: {type: string, format: binary, description: 'For evaluate: the summary of an
                    earlier period.'}
              additionalProperties: {type: string, format: binary, description: A table that has the name
                  of its part.}
      responses:
        '200':
          description: The answer.
          headers:
            Sqerr-Version: {$ref: '#/components/headers/Sqerr-Version'}
            X-Request-ID: {$ref: '#/components/headers/X-Request-ID'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/DecomposeResult'}
              example:
                mse: 1.75
                mean_error: 0.25
                mean_error_squared: 0.0625
                error_variance: 1.6875
                calibration: {miscalibration: 1.625, discrimination: 3.375, uncertainty: 3.5, chance_miscalibration: 2.0379004,
                  slope: 0.74576271, intercept: 0.94915254}
                n: 4
                dropped: 0
                notes: []
                names: {}
                where: []
                left_out: null
        '400': {$ref: '#/components/responses/Unreadable'}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '413': {$ref: '#/components/responses/TooLarge'}
        '415': {$ref: '#/components/responses/UnsupportedMediaType'}
        '422': {$ref: '#/components/responses/Unusable'}
        '503': {$ref: '#/components/responses/Busy'}
  /v1/bias-variance:
    post:
      operationId: bias_variance
      tags: [operations]
      summary: Bias, variance and noise from the predictions of retrained models.
      description: |-
        With p̄ each row's mean prediction and f the signal, each term is a mean over the rows:

            mse = bias_squared + variance + noise + cross_term
                = (f − p̄)² + (p − p̄)² + (y − f)² + 2 (y − f)(f − p̄)

        Without `f_true`, y stands in for f, and `bias_squared` includes the noise.
      parameters:
      - name: y_true
        in: query
        description: Tables only. The column for `y_true`. By default, the one named y_true.
        schema: {type: string}
      - name: y_pred
        in: query
        description: Tables only. The column for `y_pred`. By default, the one named y_pred. Repeat for
          several.
        schema:
          type: array
          items: {type: string}
      - name: f_true
        in: query
        description: Tables only. The column for `f_true`.
        schema: {type: string}
      - name: sample_weight
        in: query
        description: Tables only. The column for `sample_weight`.
        schema: {type: string}
      - name: missing
        in: query
        description: 'Tables only. What a missing value does: `refuse` the request, or `drop` its row
          and count it. Default: `"refuse"`.'
        schema:
          enum: [refuse, drop]
          type: string
      - name: names
        in: query
        description: 'Tables only. What to call each field in text and reports. Columns fill it in. Repeat
          for several, each as `FIELD=NAME`: y_pred=ridge.'
        schema:
          type: array
          items: {type: string}
      - name: na_values
        in: query
        description: 'Tables only. Further numbers and words that mean missing, such as -999 or timeout.
          An empty list, or the entry no-codes, says that other codes like -999 are real values. Repeat
          for several, each as `NUMBER|WORD|none`: -999, timeout, or none for an empty list.'
        schema:
          type: array
          items: {type: string}
      - name: delimiter
        in: query
        description: 'Tables only. CSV: the character between cells, or `tab`. By default, read off the
          header.'
        schema: {type: string, pattern: '^([\t !#-,/:-@\\^|~]|tab|\\t|comma|semicolon|space)$'}
      - name: decimal
        in: query
        description: 'Tables only. CSV: the decimal mark. By default, read off the numbers.'
        schema:
          enum: [., ',']
          type: string
      - name: totals
        in: query
        description: 'Tables only. CSV: what to do with a last row that holds totals. Default: `"refuse"`.'
        schema:
          enum: [refuse, drop, keep]
          type: string
      - name: 'on'
        in: query
        description: 'Tables only. The key column that joins several tables. With a=b, it is a, or b in
          a table that has no a. Repeat for several, each as `COLUMN`: id.'
        schema:
          type: array
          items: {type: string}
      - name: by_position
        in: query
        description: 'Tables only. Join tables that have no key, and equal numbers of rows, line by line.
          Default: `false`.'
        schema: {type: boolean}
      - name: names_from
        in: query
        description: Tables only. In a table with a row for each model and key, the column of the models.
          Each of its labels becomes a column.
        schema: {type: string}
      - name: values_from
        in: query
        description: Tables only. The column that fills those columns.
        schema: {type: string}
      - name: where
        in: query
        description: 'Tables only. A condition that rows must meet: a column, one of = != < <= > >=, and
          a value. Several with = on one column mean any of them. Repeat for several, each as `CONDITION`:
          horizon<=2.'
        schema:
          type: array
          items: {type: string}
      - name: time_format
        in: query
        description: Tables only. A strptime pattern for dates in text, such as %d/%m/%Y. It is needed
          only where a column's own values leave day and month open.
        schema: {type: string, maxLength: 100}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/BiasVarianceRequest'}
            example:
              y_true: [2, 6]
              y_pred:
              - [2.5, 3.5, 1.5]
              - [4, 7, 5.5]
              f_true: [3, 6]
          text/csv:
            schema: {type: string, format: binary}
          text/tab-separated-values:
            schema: {type: string, format: binary}
          application/x-ndjson:
            schema: {type: string, format: binary}
          application/jsonl:
            schema: {type: string, format: binary}
          application/vnd.apache.parquet:
            schema: {type: string, format: binary}
          application/x-parquet:
            schema: {type: string, format: binary}
          application/vnd.apache.arrow.stream:
            schema: {type: string, format: binary}
          application/vnd.apache.arrow.file:
            schema: {type: string, format: binary}
          multipart/form-data:
            schema:
              type: object
              properties:
                files:
                  type: array
                  items: {type: string, format: binary}
                  maxItems: 100
                  description: Files of one table. With `on`, each is a table that is joined to the first,
                    and `cand.pred` names the column `pred` of cand.csv.
                history: {type: string, format: binary, description: 'For evaluate, compare and summarize:
                    past targets, which give `scale`.'}
                reference: {type: string, format: binary, description: 'For evaluate: the summary of an
                    earlier period.'}
              additionalProperties: {type: string, format: binary, description: A table that has the name
                  of its part.}
      responses:
        '200':
          description: The answer.
          headers:
            Sqerr-Version: {$ref: '#/components/headers/Sqerr-Version'}
            X-Request-ID: {$ref: '#/components/headers/X-Request-ID'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/BiasVarianceResult'}
              example:
                n: 2
                dropped: 0
                notes: []
                names: {}
                where: []
                left_out: null
                mse: 1.3333333
                bias_squared: 0.25
                variance: 1.0833333
                noise: 0.5
                cross_term: -0.5
                ensemble_mse: 0.25
            text/html:
              schema: {type: string, description: The report.}
            text/markdown:
              schema: {type: string, description: The report.}
        '400': {$ref: '#/components/responses/Unreadable'}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '413': {$ref: '#/components/responses/TooLarge'}
        '415': {$ref: '#/components/responses/UnsupportedMediaType'}
        '422': {$ref: '#/components/responses/Unusable'}
        '503': {$ref: '#/components/responses/Busy'}
  /v1/gaussian-nll:
    post:
      operationId: gaussian_nll
      tags: [operations]
      summary: The Gaussian negative log-likelihood, and the coverage of its intervals.
      description: |-
        With no floor on the variance:

            nll = Σ w (½ ln 2π + ln σ + e² / 2σ²)

        With neither `sigma` nor `variance`, σ² is the maximum-likelihood value, the MSE.
      parameters:
      - name: y_true
        in: query
        description: Tables only. The column for `y_true`. By default, the one named y_true.
        schema: {type: string}
      - name: y_pred
        in: query
        description: Tables only. The column for `y_pred`. By default, the one named y_pred.
        schema: {type: string}
      - name: sample_weight
        in: query
        description: Tables only. The column for `sample_weight`.
        schema: {type: string}
      - name: missing
        in: query
        description: 'Tables only. What a missing value does: `refuse` the request, or `drop` its row
          and count it. Default: `"refuse"`.'
        schema:
          enum: [refuse, drop]
          type: string
      - name: sigma
        in: query
        description: Tables only. A number, or the column for `sigma`.
        schema: {type: string}
      - name: variance
        in: query
        description: Tables only. A number, or the column for `variance`.
        schema: {type: string}
      - name: names
        in: query
        description: 'Tables only. What to call each field in text and reports. Columns fill it in. Repeat
          for several, each as `FIELD=NAME`: y_pred=ridge.'
        schema:
          type: array
          items: {type: string}
      - name: na_values
        in: query
        description: 'Tables only. Further numbers and words that mean missing, such as -999 or timeout.
          An empty list, or the entry no-codes, says that other codes like -999 are real values. Repeat
          for several, each as `NUMBER|WORD|none`: -999, timeout, or none for an empty list.'
        schema:
          type: array
          items: {type: string}
      - name: delimiter
        in: query
        description: 'Tables only. CSV: the character between cells, or `tab`. By default, read off the
          header.'
        schema: {type: string, pattern: '^([\t !#-,/:-@\\^|~]|tab|\\t|comma|semicolon|space)$'}
      - name: decimal
        in: query
        description: 'Tables only. CSV: the decimal mark. By default, read off the numbers.'
        schema:
          enum: [., ',']
          type: string
      - name: totals
        in: query
        description: 'Tables only. CSV: what to do with a last row that holds totals. Default: `"refuse"`.'
        schema:
          enum: [refuse, drop, keep]
          type: string
      - name: 'on'
        in: query
        description: 'Tables only. The key column that joins several tables. With a=b, it is a, or b in
          a table that has no a. Repeat for several, each as `COLUMN`: id.'
        schema:
          type: array
          items: {type: string}
      - name: by_position
        in: query
        description: 'Tables only. Join tables that have no key, and equal numbers of rows, line by line.
          Default: `false`.'
        schema: {type: boolean}
      - name: names_from
        in: query
        description: Tables only. In a table with a row for each model and key, the column of the models.
          Each of its labels becomes a column.
        schema: {type: string}
      - name: values_from
        in: query
        description: Tables only. The column that fills those columns.
        schema: {type: string}
      - name: where
        in: query
        description: 'Tables only. A condition that rows must meet: a column, one of = != < <= > >=, and
          a value. Several with = on one column mean any of them. Repeat for several, each as `CONDITION`:
          horizon<=2.'
        schema:
          type: array
          items: {type: string}
      - name: time_format
        in: query
        description: Tables only. A strptime pattern for dates in text, such as %d/%m/%Y. It is needed
          only where a column's own values leave day and month open.
        schema: {type: string, maxLength: 100}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/GaussianNllRequest'}
            example:
              y_true: [3, 5, 8]
              y_pred: [2.5, 5, 10]
              sigma: 2
          text/csv:
            schema: {type: string, format: binary}
          text/tab-separated-values:
            schema: {type: string, format: binary}
          application/x-ndjson:
            schema: {type: string, format: binary}
          application/jsonl:
            schema: {type: string, format: binary}
          application/vnd.apache.parquet:
            schema: {type: string, format: binary}
          application/x-parquet:
            schema: {type: string, format: binary}
          application/vnd.apache.arrow.stream:
            schema: {type: string, format: binary}
          application/vnd.apache.arrow.file:
            schema: {type: string, format: binary}
          multipart/form-data:
            schema:
              type: object
              properties:
                files:
                  type: array
                  items: {type: string, format: binary}
                  maxItems: 100
                  description: Files of one table. With `on`, each is a table that is joined to the first,
                    and `cand.pred` names the column `pred` of cand.csv.
                history: {type: string, format: binary, description: 'For evaluate, compare and summarize:
                    past targets, which give `scale`.'}
                reference: {type: string, format: binary, description: 'For evaluate: the summary of an
                    earlier period.'}
              additionalProperties: {type: string, format: binary, description: A table that has the name
                  of its part.}
      responses:
        '200':
          description: The answer.
          headers:
            Sqerr-Version: {$ref: '#/components/headers/Sqerr-Version'}
            X-Request-ID: {$ref: '#/components/headers/X-Request-ID'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/GaussianNllResult'}
              example:
                n: 3
                dropped: 0
                notes: []
                names: {}
                where: []
                left_out: null
                nll: 5.3675071
                mean_nll: 1.789169
                sigma: 2.0
                mse: 1.4166667
                coverage:
                - {level: 0.5, observed: 0.66666667}
                - {level: 0.8, observed: 1.0}
                - {level: 0.95, observed: 1.0}
        '400': {$ref: '#/components/responses/Unreadable'}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '413': {$ref: '#/components/responses/TooLarge'}
        '415': {$ref: '#/components/responses/UnsupportedMediaType'}
        '422': {$ref: '#/components/responses/Unusable'}
        '503': {$ref: '#/components/responses/Busy'}
  /v1/gradient-descent:
    post:
      operationId: gradient_descent
      tags: [operations]
      summary: 'Why training crawls or blows up: descent beside the exact optimum.'
      description: |-
        The MSE of a linear model is a bowl with the Hessian H = (2/n) XᵀX, ones included. From θ = 0:

            θ ← θ − learning_rate · (2/n) Xᵀ(X θ − y)
            critical_learning_rate = 2 / eigenvalue_max

        Divergence is an answer, not an error. With `standardize`, the Hessian's figures are those of
        the standardized columns.
      parameters:
      - name: x
        in: query
        description: Tables only. The column for `x`. By default, the one named x. Repeat for several.
        schema:
          type: array
          items: {type: string}
      - name: y
        in: query
        description: Tables only. The column for `y`. By default, the one named y.
        schema: {type: string}
      - name: missing
        in: query
        description: 'Tables only. What a missing value does: `refuse` the request, or `drop` its row
          and count it. Default: `"refuse"`.'
        schema:
          enum: [refuse, drop]
          type: string
      - name: learning_rate
        in: query
        description: Tables only. By default, a safe one.
        schema: {type: number, exclusiveMinimum: 0, format: double}
      - name: steps
        in: query
        description: 'Tables only. At most 1,000,000. Default: `1000`.'
        schema: {type: integer, minimum: 1, format: int64}
      - name: standardize
        in: query
        description: 'Tables only. Descend on columns of mean 0 and variance 1. Default: `false`.'
        schema: {type: boolean}
      - name: optimizer
        in: query
        description: 'Tables only. `gd` uses all rows in every step. Default: `"gd"`.'
        schema:
          enum: [gd, sgd, adam]
          type: string
      - name: batch_size
        in: query
        description: Tables only. Rows in a step. By default, 32 for `sgd` and all for `adam`.
        schema: {type: integer, minimum: 1, format: int64}
      - name: seed
        in: query
        description: 'Tables only. Seeds the random draws. Default: `0`.'
        schema: {type: integer, maximum: 4294967295, minimum: 0, format: int64}
      - name: names
        in: query
        description: 'Tables only. What to call each field in text and reports. Columns fill it in. Repeat
          for several, each as `FIELD=NAME`: y_pred=ridge.'
        schema:
          type: array
          items: {type: string}
      - name: na_values
        in: query
        description: 'Tables only. Further numbers and words that mean missing, such as -999 or timeout.
          An empty list, or the entry no-codes, says that other codes like -999 are real values. Repeat
          for several, each as `NUMBER|WORD|none`: -999, timeout, or none for an empty list.'
        schema:
          type: array
          items: {type: string}
      - name: delimiter
        in: query
        description: 'Tables only. CSV: the character between cells, or `tab`. By default, read off the
          header.'
        schema: {type: string, pattern: '^([\t !#-,/:-@\\^|~]|tab|\\t|comma|semicolon|space)$'}
      - name: decimal
        in: query
        description: 'Tables only. CSV: the decimal mark. By default, read off the numbers.'
        schema:
          enum: [., ',']
          type: string
      - name: totals
        in: query
        description: 'Tables only. CSV: what to do with a last row that holds totals. Default: `"refuse"`.'
        schema:
          enum: [refuse, drop, keep]
          type: string
      - name: 'on'
        in: query
        description: 'Tables only. The key column that joins several tables. With a=b, it is a, or b in
          a table that has no a. Repeat for several, each as `COLUMN`: id.'
        schema:
          type: array
          items: {type: string}
      - name: by_position
        in: query
        description: 'Tables only. Join tables that have no key, and equal numbers of rows, line by line.
          Default: `false`.'
        schema: {type: boolean}
      - name: names_from
        in: query
        description: Tables only. In a table with a row for each model and key, the column of the models.
          Each of its labels becomes a column.
        schema: {type: string}
      - name: values_from
        in: query
        description: Tables only. The column that fills those columns.
        schema: {type: string}
      - name: where
        in: query
        description: 'Tables only. A condition that rows must meet: a column, one of = != < <= > >=, and
          a value. Several with = on one column mean any of them. Repeat for several, each as `CONDITION`:
          horizon<=2.'
        schema:
          type: array
          items: {type: string}
      - name: time_format
        in: query
        description: Tables only. A strptime pattern for dates in text, such as %d/%m/%Y. It is needed
          only where a column's own values leave day and month open.
        schema: {type: string, maxLength: 100}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/GradientDescentRequest'}
            example:
              x: [1, 2, 3, 4, 5]
              y: [1.3, 2, 3.1, 4.5, 7]
              learning_rate: 0.05
              steps: 3
          text/csv:
            schema: {type: string, format: binary}
          text/tab-separated-values:
            schema: {type: string, format: binary}
          application/x-ndjson:
            schema: {type: string, format: binary}
          application/jsonl:
            schema: {type: string, format: binary}
          application/vnd.apache.parquet:
            schema: {type: string, format: binary}
          application/x-parquet:
            schema: {type: string, format: binary}
          application/vnd.apache.arrow.stream:
            schema: {type: string, format: binary}
          application/vnd.apache.arrow.file:
            schema: {type: string, format: binary}
          multipart/form-data:
            schema:
              type: object
              properties:
                files:
                  type: array
                  items: {type: string, format: binary}
                  maxItems: 100
                  description: Files of one table. With `on`, each is a table that is joined to the first,
                    and `cand.pred` names the column `pred` of cand.csv.
                history: {type: string, format: binary, description: 'For evaluate, compare and summarize:
                    past targets, which give `scale`.'}
                reference: {type: string, format: binary, description: 'For evaluate: the summary of an
                    earlier period.'}
              additionalProperties: {type: string, format: binary, description: A table that has the name
                  of its part.}
      responses:
        '200':
          description: The answer.
          headers:
            Sqerr-Version: {$ref: '#/components/headers/Sqerr-Version'}
            X-Request-ID: {$ref: '#/components/headers/X-Request-ID'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/GradientDescentResult'}
              example:
                n: 5
                dropped: 0
                notes:
                - {code: standardize, field: condition_number, message: standardize would lower the condition
                    number from 70 to 1.}
                names: {}
                where: []
                left_out: null
                status: unfinished
                optimizer: gd
                batch_size: 5
                learning_rate: 0.05
                critical_learning_rate: 0.084524053
                eigenvalue_min: 0.33809621
                eigenvalue_max: 23.661904
                condition_number: 69.985711
                coefficients: [1.15868]
                intercept: 0.27232
                mse: 0.36476297
                optimal_mse: 0.2294
                trace:
                - {step: 0, mse: 16.91}
                - {step: 1, mse: 0.927844}
                - {step: 2, mse: 0.38739256}
                - {step: 3, mse: 0.36476297}
            text/html:
              schema: {type: string, description: The report.}
            text/markdown:
              schema: {type: string, description: The report.}
        '400': {$ref: '#/components/responses/Unreadable'}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '413': {$ref: '#/components/responses/TooLarge'}
        '415': {$ref: '#/components/responses/UnsupportedMediaType'}
        '422': {$ref: '#/components/responses/Unusable'}
        '503': {$ref: '#/components/responses/Busy'}
  /v1/robust-fit:
    post:
      operationId: robust_fit
      tags: [operations]
      summary: 'Whether a few points drag the line: a robust fit beside least squares.'
      description: |-
        With r the residuals, and scale = median |r| / 0.6745:

            mm         minimises Σ ρ(r / s), where ρ is Tukey's bisquare and turns flat at 4.685, from
                       the fit with the least robust scale s
            huber      minimises Σ ρ(r / scale), where ρ turns linear at 1.345
            theil_sen  the median slope of all pairs, then the median of y − slope · x
            ransac     least squares on the rows within 3 × scale, from the best of many random fits

        An outlier has |r| > 3 × scale. Where most rows fit exactly, `scale` is 0, and every other row
        is an outlier. For mm and huber, `terms` has large-sample standard errors and 95% intervals.
      parameters:
      - name: x
        in: query
        description: Tables only. The column for `x`. By default, the one named x. Repeat for several.
        schema:
          type: array
          items: {type: string}
      - name: y
        in: query
        description: Tables only. The column for `y`. By default, the one named y.
        schema: {type: string}
      - name: missing
        in: query
        description: 'Tables only. What a missing value does: `refuse` the request, or `drop` its row
          and count it. Default: `"refuse"`.'
        schema:
          enum: [refuse, drop]
          type: string
      - name: method
        in: query
        description: 'Tables only. `huber` resists only wild y. The others also resist far x. Default:
          `"mm"`.'
        schema:
          enum: [mm, huber, theil_sen, ransac]
          type: string
      - name: seed
        in: query
        description: 'Tables only. Seeds the random draws. Default: `0`.'
        schema: {type: integer, maximum: 4294967295, minimum: 0, format: int64}
      - name: names
        in: query
        description: 'Tables only. What to call each field in text and reports. Columns fill it in. Repeat
          for several, each as `FIELD=NAME`: y_pred=ridge.'
        schema:
          type: array
          items: {type: string}
      - name: na_values
        in: query
        description: 'Tables only. Further numbers and words that mean missing, such as -999 or timeout.
          An empty list, or the entry no-codes, says that other codes like -999 are real values. Repeat
          for several, each as `NUMBER|WORD|none`: -999, timeout, or none for an empty list.'
        schema:
          type: array
          items: {type: string}
      - name: delimiter
        in: query
        description: 'Tables only. CSV: the character between cells, or `tab`. By default, read off the
          header.'
        schema: {type: string, pattern: '^([\t !#-,/:-@\\^|~]|tab|\\t|comma|semicolon|space)$'}
      - name: decimal
        in: query
        description: 'Tables only. CSV: the decimal mark. By default, read off the numbers.'
        schema:
          enum: [., ',']
          type: string
      - name: totals
        in: query
        description: 'Tables only. CSV: what to do with a last row that holds totals. Default: `"refuse"`.'
        schema:
          enum: [refuse, drop, keep]
          type: string
      - name: 'on'
        in: query
        description: 'Tables only. The key column that joins several tables. With a=b, it is a, or b in
          a table that has no a. Repeat for several, each as `COLUMN`: id.'
        schema:
          type: array
          items: {type: string}
      - name: by_position
        in: query
        description: 'Tables only. Join tables that have no key, and equal numbers of rows, line by line.
          Default: `false`.'
        schema: {type: boolean}
      - name: names_from
        in: query
        description: Tables only. In a table with a row for each model and key, the column of the models.
          Each of its labels becomes a column.
        schema: {type: string}
      - name: values_from
        in: query
        description: Tables only. The column that fills those columns.
        schema: {type: string}
      - name: where
        in: query
        description: 'Tables only. A condition that rows must meet: a column, one of = != < <= > >=, and
          a value. Several with = on one column mean any of them. Repeat for several, each as `CONDITION`:
          horizon<=2.'
        schema:
          type: array
          items: {type: string}
      - name: time_format
        in: query
        description: Tables only. A strptime pattern for dates in text, such as %d/%m/%Y. It is needed
          only where a column's own values leave day and month open.
        schema: {type: string, maxLength: 100}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/RobustFitRequest'}
            example:
              x: [1, 2, 3, 4, 5, 6, 7]
              y: [3.1, 4.8, 7.2, 40, 10.9, 13.1, 14.8]
          text/csv:
            schema: {type: string, format: binary}
          text/tab-separated-values:
            schema: {type: string, format: binary}
          application/x-ndjson:
            schema: {type: string, format: binary}
          application/jsonl:
            schema: {type: string, format: binary}
          application/vnd.apache.parquet:
            schema: {type: string, format: binary}
          application/x-parquet:
            schema: {type: string, format: binary}
          application/vnd.apache.arrow.stream:
            schema: {type: string, format: binary}
          application/vnd.apache.arrow.file:
            schema: {type: string, format: binary}
          multipart/form-data:
            schema:
              type: object
              properties:
                files:
                  type: array
                  items: {type: string, format: binary}
                  maxItems: 100
                  description: Files of one table. With `on`, each is a table that is joined to the first,
                    and `cand.pred` names the column `pred` of cand.csv.
                history: {type: string, format: binary, description: 'For evaluate, compare and summarize:
                    past targets, which give `scale`.'}
                reference: {type: string, format: binary, description: 'For evaluate: the summary of an
                    earlier period.'}
              additionalProperties: {type: string, format: binary, description: A table that has the name
                  of its part.}
      responses:
        '200':
          description: The answer.
          headers:
            Sqerr-Version: {$ref: '#/components/headers/Sqerr-Version'}
            X-Request-ID: {$ref: '#/components/headers/X-Request-ID'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/RobustFitResult'}
              example:
                coefficients: [1.977926]
                intercept: 1.0719524
                n: 7
                dropped: 0
                notes: []
                names: {}
                where: []
                left_out: null
                terms:
                - name: intercept
                  coefficient: 1.0719524
                  standard_error: 0.16910803
                  interval: [0.63724635, 1.5066584]
                  p_value: 0.0014417721
                - name: x
                  coefficient: 1.977926
                  standard_error: 0.037065834
                  interval: [1.8826453, 2.0732068]
                  p_value: 4.3701e-08
                method: mm
                scale: 0.23794485
                outliers: [3]
                outlier_sources: null
                ols:
                  coefficients: [1.9785714]
                  intercept: 5.5
            text/html:
              schema: {type: string, description: The report.}
            text/markdown:
              schema: {type: string, description: The report.}
        '400': {$ref: '#/components/responses/Unreadable'}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '413': {$ref: '#/components/responses/TooLarge'}
        '415': {$ref: '#/components/responses/UnsupportedMediaType'}
        '422': {$ref: '#/components/responses/Unusable'}
        '503': {$ref: '#/components/responses/Busy'}
  /v1/validation-curve:
    post:
      operationId: validation_curve
      tags: [operations]
      summary: 'Whether a model is too flexible: training and validation error by degree.'
      description: |-
        For a polynomial fit with residuals r and hat matrix H, averaged over the given x:

            validation_mse = mean (r / (1 − diag H))²
            bias_squared = mean (f_true − H f_true)²
            variance = noise_variance · (degree + 1) / n

        A degree that the data cannot support is null, with a note.
      parameters:
      - name: x
        in: query
        description: Tables only. The column for `x`. By default, the one named x.
        schema: {type: string}
      - name: y
        in: query
        description: Tables only. The column for `y`. By default, the one named y.
        schema: {type: string}
      - name: max_degree
        in: query
        description: 'Tables only. The highest degree to try. Default: `10`.'
        schema: {type: integer, maximum: 20, minimum: 0, format: int64}
      - name: f_true
        in: query
        description: Tables only. The column for `f_true`.
        schema: {type: string}
      - name: noise_variance
        in: query
        description: Tables only. Goes with `f_true`.
        schema: {type: number, minimum: 0, format: double}
      - name: missing
        in: query
        description: 'Tables only. What a missing value does: `refuse` the request, or `drop` its row
          and count it. Default: `"refuse"`.'
        schema:
          enum: [refuse, drop]
          type: string
      - name: names
        in: query
        description: 'Tables only. What to call each field in text and reports. Columns fill it in. Repeat
          for several, each as `FIELD=NAME`: y_pred=ridge.'
        schema:
          type: array
          items: {type: string}
      - name: na_values
        in: query
        description: 'Tables only. Further numbers and words that mean missing, such as -999 or timeout.
          An empty list, or the entry no-codes, says that other codes like -999 are real values. Repeat
          for several, each as `NUMBER|WORD|none`: -999, timeout, or none for an empty list.'
        schema:
          type: array
          items: {type: string}
      - name: delimiter
        in: query
        description: 'Tables only. CSV: the character between cells, or `tab`. By default, read off the
          header.'
        schema: {type: string, pattern: '^([\t !#-,/:-@\\^|~]|tab|\\t|comma|semicolon|space)$'}
      - name: decimal
        in: query
        description: 'Tables only. CSV: the decimal mark. By default, read off the numbers.'
        schema:
          enum: [., ',']
          type: string
      - name: totals
        in: query
        description: 'Tables only. CSV: what to do with a last row that holds totals. Default: `"refuse"`.'
        schema:
          enum: [refuse, drop, keep]
          type: string
      - name: 'on'
        in: query
        description: 'Tables only. The key column that joins several tables. With a=b, it is a, or b in
          a table that has no a. Repeat for several, each as `COLUMN`: id.'
        schema:
          type: array
          items: {type: string}
      - name: by_position
        in: query
        description: 'Tables only. Join tables that have no key, and equal numbers of rows, line by line.
          Default: `false`.'
        schema: {type: boolean}
      - name: names_from
        in: query
        description: Tables only. In a table with a row for each model and key, the column of the models.
          Each of its labels becomes a column.
        schema: {type: string}
      - name: values_from
        in: query
        description: Tables only. The column that fills those columns.
        schema: {type: string}
      - name: where
        in: query
        description: 'Tables only. A condition that rows must meet: a column, one of = != < <= > >=, and
          a value. Several with = on one column mean any of them. Repeat for several, each as `CONDITION`:
          horizon<=2.'
        schema:
          type: array
          items: {type: string}
      - name: time_format
        in: query
        description: Tables only. A strptime pattern for dates in text, such as %d/%m/%Y. It is needed
          only where a column's own values leave day and month open.
        schema: {type: string, maxLength: 100}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/ValidationCurveRequest'}
            example:
              x: [-2, -1, 0, 1, 2, 3]
              y: [4.1, 0.8, 0.2, 1.1, 3.9, 9.2]
              max_degree: 3
          text/csv:
            schema: {type: string, format: binary}
          text/tab-separated-values:
            schema: {type: string, format: binary}
          application/x-ndjson:
            schema: {type: string, format: binary}
          application/jsonl:
            schema: {type: string, format: binary}
          application/vnd.apache.parquet:
            schema: {type: string, format: binary}
          application/x-parquet:
            schema: {type: string, format: binary}
          application/vnd.apache.arrow.stream:
            schema: {type: string, format: binary}
          application/vnd.apache.arrow.file:
            schema: {type: string, format: binary}
          multipart/form-data:
            schema:
              type: object
              properties:
                files:
                  type: array
                  items: {type: string, format: binary}
                  maxItems: 100
                  description: Files of one table. With `on`, each is a table that is joined to the first,
                    and `cand.pred` names the column `pred` of cand.csv.
                history: {type: string, format: binary, description: 'For evaluate, compare and summarize:
                    past targets, which give `scale`.'}
                reference: {type: string, format: binary, description: 'For evaluate: the summary of an
                    earlier period.'}
              additionalProperties: {type: string, format: binary, description: A table that has the name
                  of its part.}
      responses:
        '200':
          description: The answer.
          headers:
            Sqerr-Version: {$ref: '#/components/headers/Sqerr-Version'}
            X-Request-ID: {$ref: '#/components/headers/X-Request-ID'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/ValidationCurveResult'}
              example:
                n: 6
                dropped: 0
                notes: []
                names: {}
                where: []
                left_out: null
                best_degree: 2
                simplest_degree: 2
                degrees:
                - {degree: 0, train_mse: 9.4113889, validation_mse: 13.5524, standard_error: 7.8346151,
                  bias_squared: null, variance: null}
                - {degree: 1, train_mse: 6.3768889, validation_mse: 21.107571, standard_error: 9.8819863,
                  bias_squared: null, variance: null}
                - {degree: 2, train_mse: 0.020619048, validation_mse: 0.086287556, standard_error: 0.018205115,
                  bias_squared: null, variance: null}
                - {degree: 3, train_mse: 0.020582011, validation_mse: 0.97530917, standard_error: 0.5415691,
                  bias_squared: null, variance: null}
            text/html:
              schema: {type: string, description: The report.}
            text/markdown:
              schema: {type: string, description: The report.}
        '400': {$ref: '#/components/responses/Unreadable'}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '413': {$ref: '#/components/responses/TooLarge'}
        '415': {$ref: '#/components/responses/UnsupportedMediaType'}
        '422': {$ref: '#/components/responses/Unusable'}
        '503': {$ref: '#/components/responses/Busy'}
  /health/live:
    get:
      operationId: live
      tags: [service]
      summary: The worker answers.
      security: []
      responses:
        '200':
          description: The worker answers.
          headers:
            Sqerr-Version: {$ref: '#/components/headers/Sqerr-Version'}
            X-Request-ID: {$ref: '#/components/headers/X-Request-ID'}
          content:
            application/json:
              schema:
                type: object
                properties:
                  status: {type: string}
                required: [status]
  /health/ready:
    get:
      operationId: ready
      tags: [service]
      summary: The worker takes requests.
      security: []
      responses:
        '200':
          description: The worker takes requests.
          headers:
            Sqerr-Version: {$ref: '#/components/headers/Sqerr-Version'}
            X-Request-ID: {$ref: '#/components/headers/X-Request-ID'}
          content:
            application/json:
              schema:
                type: object
                properties:
                  status: {type: string}
                required: [status]
  /metrics:
    get:
      operationId: metrics
      tags: [service]
      summary: Prometheus metrics.
      responses:
        '200':
          description: Prometheus metrics.
          headers:
            Sqerr-Version: {$ref: '#/components/headers/Sqerr-Version'}
            X-Request-ID: {$ref: '#/components/headers/X-Request-ID'}
          content:
            text/plain:
              schema: {type: string}
        '401': {$ref: '#/components/responses/Unauthorized'}
  /problems/{code}:
    get:
      operationId: explain_problem
      tags: [service]
      summary: The cause and the cure of a problem.
      parameters:
      - name: code
        in: path
        required: true
        schema:
          type: string
          enum: [unreadable-body, unauthorized, too-large, unsupported-media-type, invalid-value, unknown-field,
            shape-mismatch, missing-value, no-rows, out-of-domain, conflicting-fields, overflow, unknown-column,
            ambiguous-table, invalid-summary, repeated-rows, unmatched-rows, busy, not-found, method-not-allowed,
            service-failure]
      responses:
        '200':
          description: The cause and the cure of a problem.
          headers:
            Sqerr-Version: {$ref: '#/components/headers/Sqerr-Version'}
            X-Request-ID: {$ref: '#/components/headers/X-Request-ID'}
          content:
            application/json:
              schema:
                type: object
                properties:
                  type: {type: string}
                  title: {type: string}
                  cause: {type: string}
                  cure: {type: string}
                required: [type, title, cause, cure]
        '401': {$ref: '#/components/responses/Unauthorized'}
        '404': {$ref: '#/components/responses/NotFound'}
components:
  schemas:
    Fault:
      type: object
      properties:
        pointer: {type: string, description: 'A JSON pointer to the field, such as `/y_pred/3`.'}
        detail: {type: string}
        source: {type: string, description: 'The table, among several uploads.'}
        line: {type: integer, format: int64, description: 'In a text table, from 1.'}
        row: {type: integer, format: int64, description: 'In a Parquet or Arrow table, from 0.'}
        column: {type: string, description: In a table.}
      required: [pointer, detail]
      title: Fault
    Problem:
      type: object
      properties:
        type: {type: string, description: A path that explains the problem.}
        title: {type: string}
        status: {type: integer, format: int64}
        detail: {type: string, description: 'The first fault: its place, its cause and its cure.'}
        errors:
          type: array
          items: {$ref: '#/components/schemas/Fault'}
          maxItems: 20
      required: [type, title, status, detail, errors]
      title: Problem
    ScoreRequest:
      type: object
      properties:
        names:
          anyOf:
          - type: object
            additionalProperties: {type: string}
          - {type: 'null'}
          default: null
          description: What to call each field in text and reports. Columns fill it in.
        na_values:
          anyOf:
          - type: array
            items:
              anyOf:
              - {type: number, format: double}
              - {type: string}
          - {type: 'null'}
          default: null
          description: Further numbers and words that mean missing, such as -999 or timeout. An empty
            list, or the entry no-codes, says that other codes like -999 are real values.
        y_true:
          anyOf:
          - type: array
            items:
              type: [number, 'null']
              format: double
          - type: array
            items:
              type: array
              items:
                type: [number, 'null']
                format: double
              minItems: 1
          description: 'The observed values: a vector, or a column an output.'
          type: array
        y_pred:
          anyOf:
          - type: array
            items:
              type: [number, 'null']
              format: double
          - type: array
            items:
              type: array
              items:
                type: [number, 'null']
                format: double
              minItems: 1
          description: The predictions, in the same shape.
          type: array
        sample_weight:
          anyOf:
          - type: array
            items:
              type: [number, 'null']
              format: double
          - {type: 'null'}
          default: null
          description: Not negative, and not all zero. A row of weight 0 counts for nothing.
        data_range:
          anyOf:
          - {type: number, exclusiveMinimum: 0, format: double}
          - {type: 'null'}
          default: null
          description: The span of possible values, such as 255. Asks for `psnr`.
        missing:
          enum: [refuse, drop]
          type: string
          default: refuse
          description: 'What a missing value does: `refuse` the request, or `drop` its row and count it.
            In a matrix, only its cell is dropped.'
      required: [y_true, y_pred]
      title: ScoreRequest
      description: Asks for the scores of predictions.
      additionalProperties: false
    Note:
      type: object
      properties:
        code: {type: string, description: A stable name for the kind of note.}
        field:
          anyOf:
          - {type: string}
          - {type: 'null'}
          description: The field of the answer that it concerns.
        message: {type: string}
      required: [code, field, message]
      title: Note
      description: Says why a figure is null, or how to read it.
    LeftOut:
      type: object
      properties:
        condition: {type: string, description: 'Several with = on one column are one, joined by `or`.'}
        rows: {type: integer, description: 'The rows that fail it, whether or not they fail another too.',
          format: int64}
        unmatched: {type: integer, description: 'Of those, the rows whose key is not in the lookup that
            has the column.', format: int64}
      required: [condition, rows, unmatched]
      title: LeftOut
      description: Says how many rows fail a condition of `where`.
    Scores:
      type: object
      properties:
        mse: {type: number, description: The mean of e²., format: double}
        rmse: {type: number, description: The root of `mse`., format: double}
        sse: {type: number, description: The weighted sum of e²., format: double}
        mae: {type: number, description: The mean of |e|., format: double}
        max_error: {type: number, description: The largest |e|., format: double}
        mean_error: {type: number, description: The mean of e. Positive where predictions are too low.,
          format: double}
        r2:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: 1 − mse / variance of `y_true`.
        psnr:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          default: null
          description: In decibels. Only with `data_range`.
      required: [mse, rmse, sse, mae, max_error, mean_error, r2, psnr]
      title: Scores
    ScoreResult:
      type: object
      properties:
        mse: {type: number, description: The mean of e²., format: double}
        rmse: {type: number, description: The root of `mse`., format: double}
        sse: {type: number, description: The weighted sum of e²., format: double}
        mae: {type: number, description: The mean of |e|., format: double}
        max_error: {type: number, description: The largest |e|., format: double}
        mean_error: {type: number, description: The mean of e. Positive where predictions are too low.,
          format: double}
        r2:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: 1 − mse / variance of `y_true`.
        psnr:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          default: null
          description: In decibels. Only with `data_range`.
        n: {type: integer, description: 'The rows used: complete, and of positive weight.', format: int64}
        dropped: {type: integer, description: The rows left out for a missing value., format: int64}
        notes:
          type: array
          items: {$ref: '#/components/schemas/Note'}
          description: Why a figure is null, or how to read it.
        names:
          type: object
          additionalProperties: {type: string}
          description: The name of each field's column, and under `data`, of the files. The columns of
            a matrix are `x.0`, `x.1` and so on.
        where:
          type: array
          items: {type: string}
          description: The conditions that chose the rows from a table.
        left_out:
          anyOf:
          - type: array
            items: {$ref: '#/components/schemas/LeftOut'}
          - {type: 'null'}
          default: null
          description: 'With `where`: how many rows each condition left out.'
        outputs:
          anyOf:
          - type: array
            items:
              anyOf:
              - {$ref: '#/components/schemas/Scores'}
              - {type: 'null'}
          - {type: 'null'}
          description: The scores of each column of a matrix. Null for one that has no value left.
      required: [mse, rmse, sse, mae, max_error, mean_error, r2, psnr, n, dropped, notes, names, where,
        left_out, outputs]
      title: ScoreResult
      description: Holds the scores, overall and for each output.
    EvaluateRequest:
      type: object
      properties:
        allow_unused_targets: {type: boolean, default: false, description: 'A joined table may have targets
            that no row uses, as with late labels or a holdout. Otherwise they fail any gate.'}
        lags:
          anyOf:
          - {type: integer, maximum: 9007199254740992, minimum: 0, format: int64}
          - {type: 'null'}
          default: null
          description: Over how many times dependence reaches, such as twice the forecast horizon. Without
            `time`, a row's position is its time.
        independent: {type: boolean, default: false, description: 'Take rows as independent, whatever
            their columns or their order show.'}
        names:
          anyOf:
          - type: object
            additionalProperties: {type: string}
          - {type: 'null'}
          default: null
          description: What to call each field in text and reports. Columns fill it in.
        na_values:
          anyOf:
          - type: array
            items:
              anyOf:
              - {type: number, format: double}
              - {type: string}
          - {type: 'null'}
          default: null
          description: Further numbers and words that mean missing, such as -999 or timeout. An empty
            list, or the entry no-codes, says that other codes like -999 are real values.
        y_true:
          anyOf:
          - type: array
            items:
              type: [number, 'null']
              format: double
          - type: array
            items:
              type: array
              items:
                type: [number, 'null']
                format: double
              minItems: 1
          description: 'The observed values: a vector, or a column an output. Several outputs are the
            segment column `output`, and each cell then counts as a row.'
          type: array
        y_pred:
          anyOf:
          - type: array
            items:
              type: [number, 'null']
              format: double
          - type: array
            items:
              type: array
              items:
                type: [number, 'null']
                format: double
              minItems: 1
          description: The predictions, in the same shape.
          type: array
        sample_weight:
          anyOf:
          - type: array
            items:
              type: [number, 'null']
              format: double
          - {type: 'null'}
          default: null
          description: Not negative, and not all zero. A row of weight 0 counts for nothing.
        missing:
          enum: [refuse, drop]
          type: string
          default: refuse
          description: 'What a missing value does: `refuse` the request, or `drop` its row and count it.'
        season:
          anyOf:
          - {type: integer, maximum: 2147483648, minimum: 1, format: int64}
          - {type: 'null'}
          default: null
          description: Over how many steps the differences in `history` are taken, 1 by default. Beside
            `scale`, it says that the scales were made so.
        transform:
          anyOf:
          - {const: log1p, type: string}
          - {type: 'null'}
          default: null
          description: Of the target and the predictions. With log1p, `rmse` is the RMSLE.
        baseline:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          - type: array
            anyOf:
            - type: array
              items:
                type: [number, 'null']
                format: double
            - type: array
              items:
                type: array
                items:
                  type: [number, 'null']
                  format: double
                minItems: 1
          default: null
          description: Another model's predictions, to compare, or one number for every row. A row that
            only it lacks is still scored, under `missing` drop.
        cluster:
          anyOf:
          - type: array
            items:
              anyOf:
              - {type: string}
              - {type: integer, format: int64}
              - {type: boolean}
              - {type: 'null'}
          - {type: 'null'}
          default: null
          description: Rows with one label are dependent.
        time:
          anyOf:
          - type: array
            items:
              anyOf:
              - {type: string}
              - {type: number, format: double}
              - {type: 'null'}
          - {type: 'null'}
          default: null
          description: A number, a date or a timestamp. Rows near in time are dependent. They may come
            in any order, and share a time.
        origin:
          anyOf:
          - type: array
            items:
              anyOf:
              - {type: string}
              - {type: number, format: double}
              - {type: 'null'}
          - {type: 'null'}
          default: null
          description: 'When each forecast was made, such as a cutoff. It adds the segment column `horizon`:
            the steps from there to `time`. With `history`, each has its own scales.'
        segments:
          anyOf:
          - type: object
            additionalProperties:
              type: array
              items:
                anyOf:
                - {type: string}
                - {type: number, format: double}
                - {type: boolean}
                - {type: 'null'}
          - {type: 'null'}
          default: null
          description: Labels to break the result down by.
        bins:
          anyOf:
          - type: object
            additionalProperties:
              anyOf:
              - {type: integer, minimum: 1, maximum: 1000, format: int64}
              - type: array
                items: {type: number, format: double}
                maxItems: 1000
              - type: string
                enum: [day, week, month, quarter, year, none]
          - {type: 'null'}
          default: null
          description: Segment name to a count of bands of equal size, a list of edges, or a period. A
            band holds its lower edge. A column of measurements gets five bands by default, and `none`
            keeps it as labels.
        cross:
          anyOf:
          - type: array
            items:
              type: array
              items: {type: string}
          - {type: 'null'}
          default: null
          description: Lists of segment names. Each gives a segment for every combination.
        row_id:
          anyOf:
          - type: array
            items:
              anyOf:
              - {type: string}
              - {type: integer, format: int64}
              - {type: boolean}
              - {type: 'null'}
          - {type: 'null'}
          default: null
          description: Names the rows. Rows with one id are a cluster, if `cluster` is absent. A join's
            one key is the default.
        scale:
          anyOf:
          - {type: 'null'}
          - type: array
            anyOf:
            - type: array
              items:
                type: [number, 'null']
                format: double
            - type: array
              items:
                type: array
                items:
                  type: [number, 'null']
                  format: double
                minItems: 1
          default: null
          description: A positive number for each row, which divides its errors. It must come from other
            rows than those that are scored.
        time_format:
          anyOf:
          - {type: string, maxLength: 100}
          - {type: 'null'}
          default: null
          description: A strptime pattern for dates in text, such as %d/%m/%Y. It is needed only where
            a column's own values leave day and month open.
        loss:
          enum: [squared, absolute, pinball, crps]
          type: string
          default: squared
          description: What the verdicts, slices and ranking rest on. `pinball` takes `quantile`. `crps`
            takes `sigma` and `baseline_sigma`.
        quantile:
          anyOf:
          - {type: number, exclusiveMaximum: 1, exclusiveMinimum: 0, format: double}
          - {type: 'null'}
          default: null
          description: The quantile that the models predict, such as 0.9, for `pinball`.
        sigma:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          - type: array
            anyOf:
            - type: array
              items:
                type: [number, 'null']
                format: double
            - type: array
              items:
                type: array
                items:
                  type: [number, 'null']
                  format: double
                minItems: 1
          default: null
          description: 'The candidate''s standard deviation: one number, or one for each row.'
        baseline_sigma:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          - type: array
            anyOf:
            - type: array
              items:
                type: [number, 'null']
                format: double
            - type: array
              items:
                type: array
                items:
                  type: [number, 'null']
                  format: double
                minItems: 1
          default: null
          description: The baseline's, for `crps`. A gap in it is a gap in the baseline.
        lower:
          anyOf:
          - {type: 'null'}
          - type: array
            anyOf:
            - type: array
              items:
                type: [number, 'null']
                format: double
            - type: array
              items:
                type: array
                items:
                  type: [number, 'null']
                  format: double
                minItems: 1
          default: null
          description: 'In place of `sigma`: the lower end of the candidate''s interval.'
        upper:
          anyOf:
          - {type: 'null'}
          - type: array
            anyOf:
            - type: array
              items:
                type: [number, 'null']
                format: double
            - type: array
              items:
                type: array
                items:
                  type: [number, 'null']
                  format: double
                minItems: 1
          default: null
          description: Its upper end.
        level:
          anyOf:
          - {type: number, maximum: 0.999999, minimum: 0.001, format: double}
          - {type: 'null'}
          default: null
          description: The stated probability of that interval, such as 0.9. With `sigma`, that of the
            central interval for `min_coverage`, 0.95 by default.
        max_mse:
          anyOf:
          - {type: number, minimum: 0, format: double}
          - {type: 'null'}
          default: null
          description: 'Gate: the MSE is at most this.'
        max_rmse:
          anyOf:
          - {type: number, minimum: 0, format: double}
          - {type: 'null'}
          default: null
          description: 'Gate: the RMSE is at most this.'
        min_r2:
          anyOf:
          - {type: number, maximum: 1, format: double}
          - {type: 'null'}
          default: null
          description: 'Gate: R² is at least this.'
        require_better: {type: boolean, default: false, description: 'Gate: the verdict is `better`. In
            a ranking, the best model''s.'}
        max_mse_increase:
          anyOf:
          - {type: number, minimum: -1, exclusiveMaximum: 1, format: double}
          - {type: string, pattern: '^(-[0-9]{1,2}|[0-9]{1,9})(\.[0-9]+)?%$'}
          - {type: 'null'}
          default: null
          description: 'Gate: `max_loss_increase`, where the loss is `squared`.'
        max_loss_increase:
          anyOf:
          - {type: number, minimum: -1, exclusiveMaximum: 1, format: double}
          - {type: string, pattern: '^(-[0-9]{1,2}|[0-9]{1,9})(\.[0-9]+)?%$'}
          - {type: 'null'}
          default: null
          description: 'Gate: the interval of the loss''s relative change ends at or below this, such
            as "2%" or 0.02.'
        no_worse_segments: {type: boolean, default: false, description: 'Gate: at least one segment was
            tested, none is `worse` or plainly worse, and nor are all rows together.'}
        min_coverage:
          anyOf:
          - {type: number, maximum: 1, minimum: 0, format: double}
          - {type: 'null'}
          default: null
          description: 'Gate: at least this share of the rows, such as 0.9, lie within the bounds, or
            within `sigma`''s central interval of `level`.'
        max_drift:
          anyOf:
          - {type: number, minimum: -1, exclusiveMaximum: 1, format: double}
          - {type: string, pattern: '^(-[0-9]{1,2}|[0-9]{1,9})(\.[0-9]+)?%$'}
          - {type: 'null'}
          default: null
          description: 'Gate: fails where the MSE, or that of the latest times, has surely risen by more
            than this, such as "10%" or 0.1.'
        min_rows:
          anyOf:
          - {type: integer, maximum: 9007199254740992, minimum: 0, format: int64}
          - {type: 'null'}
          default: null
          description: 'Gate: at least this many rows were scored, and compared.'
        confidence: {type: number, exclusiveMaximum: 1, exclusiveMinimum: 0, default: 0.95, description: Of
            all intervals and verdicts., format: double}
        worst_rows: {type: integer, maximum: 1000, minimum: 0, default: 10, description: How many of the
            worst rows to list., format: int64}
        reference:
          anyOf:
          - {type: object, additionalProperties: true}
          - {type: 'null'}
          default: null
          description: The summary of an earlier period, against which `drift` is measured.
        looks: {type: integer, maximum: 1000000, minimum: 1, default: 1, description: How many times this
            gate will be run. They share the drift's risk., format: int64}
        no_worse_slices: {type: boolean, default: false, description: 'Gate: the rows suffice to search,
            no slice is found to be worse than the baseline, and nor are all rows together. Without `features`,
            it turns on `explain`.'}
        features:
          anyOf:
          - type: object
            additionalProperties:
              type: array
              items:
                anyOf:
                - {type: string}
                - {type: number, format: double}
                - {type: boolean}
                - {type: 'null'}
          - {type: 'null'}
          default: null
          description: Numbers, dates or labels, to search for slices in which the model fails.
        explain: {type: boolean, default: false, description: 'Search a table''s segments and its columns
            that have no role, but for row ids and free text.'}
      required: [y_true, y_pred]
      title: EvaluateRequest
      additionalProperties: false
    WorstRow:
      type: object
      properties:
        row: {type: integer, description: 'Its number in the input or in its source, from 0.', format: int64}
        row_id:
          anyOf:
          - {type: string}
          - {type: 'null'}
        source:
          anyOf:
          - {type: string}
          - {type: 'null'}
          description: The shard or file.
        time:
          anyOf:
          - {type: number, format: double}
          - {type: string}
          - {type: 'null'}
          description: A number, or an ISO date or timestamp.
        keys:
          anyOf:
          - type: object
            additionalProperties:
              anyOf:
              - {type: string}
              - {type: 'null'}
          - {type: 'null'}
          description: Its value in each key of a join.
        y_true: {type: number, format: double}
        y_pred: {type: number, format: double}
        baseline:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
        segments:
          type: object
          additionalProperties:
            anyOf:
            - {type: string}
            - {type: 'null'}
          description: Its label in each segment column.
        share:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: Its part of the total weighted squared error.
      required: [row, row_id, source, time, keys, y_true, y_pred, baseline, segments, share]
      title: WorstRow
      description: A row that an answer lists, with what it takes to find it again.
    Check:
      type: object
      properties:
        rule: {type: string}
        passed: {type: boolean}
        detail: {type: string, description: 'The reason, in words and figures.'}
        value:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: The figure that the rule holds to its limit.
        limit:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: A percentage is given as a fraction.
      required: [rule, passed, detail, value, limit]
      title: Check
      description: The outcome of one rule of the gate.
    Gate:
      type: object
      properties:
        passed: {type: boolean}
        checks:
          type: array
          items: {$ref: '#/components/schemas/Check'}
      required: [passed, checks]
      title: Gate
      description: The decision on a release, which passes if every check does.
    Comparison:
      type: object
      properties:
        n: {type: integer, description: The rows that both models predicted. All figures here cover those.,
          format: int64}
        mse: {type: number, description: The candidate's., format: double}
        baseline_mse: {type: number, format: double}
        mean_loss: {type: number, description: 'The mean of `loss`, which by default is the MSE.', format: double}
        baseline_mean_loss: {type: number, format: double}
        difference: {type: number, description: Of the mean losses. Negative is better., format: double}
        relative_change:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: '`difference` / `baseline_mean_loss`.'
        relative_interval:
          anyOf:
          - type: array
            items:
              anyOf:
              - {type: number, format: double}
              - {type: 'null'}
            minItems: 2
            maxItems: 2
          - {type: 'null'}
          description: Of `relative_change`. Never below −1. An end without a bound is null.
        standard_error:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: Of `difference`.
        interval:
          anyOf:
          - type: array
            items: {type: number, format: double}
            minItems: 2
            maxItems: 2
          - {type: 'null'}
          description: Of `difference`.
        p_value:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: Two-sided, for a ratio of 1.
        method:
          enum: [paired_t, cluster_jackknife, diebold_mariano, panel]
          type: string
        verdict:
          enum: [better, worse, inconclusive, identical]
          type: string
      required: [n, mse, baseline_mse, mean_loss, baseline_mean_loss, difference, relative_change, relative_interval,
        standard_error, interval, p_value, method, verdict]
      title: Comparison
      description: A model against the baseline. The verdict rests on the ratio of their mean losses.
    IntervalCoverage:
      type: object
      properties:
        level: {type: number, description: The probability that the model states., format: double}
        observed: {type: number, description: The weighted share of the rows., format: double}
        interval:
          anyOf:
          - type: array
            items: {type: number, format: double}
            minItems: 2
            maxItems: 2
          - {type: 'null'}
          description: Of `observed`.
      required: [level, observed, interval]
      title: IntervalCoverage
      description: How many of the targets lie in the model's intervals of one level.
    Uncertainty:
      type: object
      properties:
        verdict:
          enum: [too_narrow, too_wide, inconclusive]
          type: string
          description: By the interval of `sigma_factor`, or by that of the bounds' coverage.
        sigma_factor:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: 'The root mean square of error / sigma: the factor that would mend sigma.'
        sigma_factor_interval:
          anyOf:
          - type: array
            items: {type: number, format: double}
            minItems: 2
            maxItems: 2
          - {type: 'null'}
        coverage:
          type: array
          items: {$ref: '#/components/schemas/IntervalCoverage'}
          description: With `sigma`, at 50%, 80% and 95%. With bounds, at their own level.
        mean_nll:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: 'With `sigma`: the Gaussian negative log-likelihood.'
        mean_width:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: 'With bounds: the mean of `upper` − `lower`.'
      required: [verdict, sigma_factor, sigma_factor_interval, coverage, mean_nll, mean_width]
      title: Uncertainty
      description: Whether the candidate's own intervals are as wide as its errors need.
    Calibration:
      type: object
      properties:
        miscalibration: {type: number, description: The MSE that an isotonic recalibration removes., format: double}
        discrimination: {type: number, description: What the recalibrated model gains on the mean., format: double}
        uncertainty: {type: number, description: The variance of `y_true`., format: double}
        chance_miscalibration: {type: number, description: The `miscalibration` that a calibrated model
            would show on these rows., format: double}
        slope:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: Of `y_true` on `y_pred`. Ideally 1.
        intercept:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: Ideally 0.
      required: [miscalibration, discrimination, uncertainty, chance_miscalibration, slope, intercept]
      title: Calibration
    Decomposition:
      type: object
      properties:
        mse: {type: number, format: double}
        mean_error: {type: number, format: double}
        mean_error_squared: {type: number, format: double}
        error_variance: {type: number, format: double}
        calibration:
          anyOf:
          - {$ref: '#/components/schemas/Calibration'}
          - {type: 'null'}
          description: Null where the rows came in parts.
      required: [mse, mean_error, mean_error_squared, error_variance, calibration]
      title: Decomposition
    SegmentComparison:
      type: object
      properties:
        n: {type: integer, description: The rows that both models predicted. All figures here cover those.,
          format: int64}
        mse: {type: number, description: The candidate's., format: double}
        baseline_mse: {type: number, format: double}
        mean_loss: {type: number, description: 'The mean of `loss`, which by default is the MSE.', format: double}
        baseline_mean_loss: {type: number, format: double}
        difference: {type: number, description: Of the mean losses. Negative is better., format: double}
        relative_change:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: '`difference` / `baseline_mean_loss`.'
        relative_interval:
          anyOf:
          - type: array
            items:
              anyOf:
              - {type: number, format: double}
              - {type: 'null'}
            minItems: 2
            maxItems: 2
          - {type: 'null'}
          description: Of `relative_change`. Never below −1. An end without a bound is null.
        standard_error:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: Of `difference`.
        interval:
          anyOf:
          - type: array
            items: {type: number, format: double}
            minItems: 2
            maxItems: 2
          - {type: 'null'}
          description: Of `difference`.
        p_value:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: Two-sided, for a ratio of 1.
        method:
          enum: [paired_t, cluster_jackknife, diebold_mariano, panel]
          type: string
        verdict:
          enum: [better, worse, inconclusive, identical]
          type: string
        adjusted_p_value:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: Holm's, over all tested segments or models. It decides `verdict`.
        plainly_worse: {type: boolean, description: 'The loss is too far above the baseline''s for any
            dependence between rows to excuse it. That fails `no_worse_segments`, whatever the verdict.'}
      required: [n, mse, baseline_mse, mean_loss, baseline_mean_loss, difference, relative_change, relative_interval,
        standard_error, interval, p_value, method, verdict, adjusted_p_value, plainly_worse]
      title: SegmentComparison
      description: The comparison within one segment.
    Segment:
      type: object
      properties:
        column: {type: string}
        value:
          anyOf:
          - {type: string}
          - {type: 'null'}
          description: The label. Blank labels are the segment null.
        n: {type: integer, format: int64}
        mse: {type: number, format: double}
        rmse: {type: number, format: double}
        mae:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: Null only from summaries of format 1.
        mean_loss: {type: number, description: 'The mean of `loss`, which by default is the MSE.', format: double}
        mse_interval:
          anyOf:
          - type: array
            items: {type: number, format: double}
            minItems: 2
            maxItems: 2
          - {type: 'null'}
        mean_error: {type: number, format: double}
        share:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: Its part of the total weighted squared error.
        comparison:
          anyOf:
          - {$ref: '#/components/schemas/SegmentComparison'}
          - {type: 'null'}
          description: Null where the baseline predicted none of its rows.
      required: [column, value, n, mse, rmse, mae, mean_loss, mse_interval, mean_error, share, comparison]
      title: Segment
      description: The candidate's errors in one segment.
    Span:
      type: object
      properties:
        start:
          anyOf:
          - {type: number, format: double}
          - {type: string}
          description: 'Its first time: a number, or an ISO date or timestamp.'
        end:
          anyOf:
          - {type: number, format: double}
          - {type: string}
          description: Its last time.
        n: {type: integer, format: int64}
        mse: {type: number, format: double}
        baseline_mse:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: Over the rows that the baseline predicted.
        mean_error: {type: number, format: double}
      required: [start, end, n, mse, baseline_mse, mean_error]
      title: Span
      description: The errors in one stretch of time.
    Change:
      type: object
      properties:
        time:
          anyOf:
          - {type: number, format: double}
          - {type: string}
          description: The first time after the step.
        ratio:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: The level after, over that before. Null from 0.
        p_value: {type: number, format: double}
      required: [time, ratio, p_value]
      title: Change
      description: A step in the MSE or, with a baseline, in the ratio of the two MSEs.
    WorstRun:
      type: object
      properties:
        start:
          anyOf:
          - {type: number, format: double}
          - {type: string}
          description: Its first time.
        end:
          anyOf:
          - {type: number, format: double}
          - {type: string}
          description: Its last time.
        ratio:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: Its MSE over that of all other times. With a baseline, each is over the baseline's.
            Null where it has no bound.
      required: [start, end, ratio]
      title: WorstRun
      description: The run of times in which the model did worst. It is a plain figure, and no test.
    RecentDrift:
      type: object
      properties:
        since:
          anyOf:
          - {type: number, format: double}
          - {type: string}
          description: Its first time.
        relative_change: {type: number, description: Of the MSE of its typical time., format: double}
        relative_interval:
          type: array
          items:
            anyOf:
            - {type: number, format: double}
            - {type: 'null'}
          minItems: 2
          maxItems: 2
          description: Each end is one-sided, and widened for `looks`.
        detectable_change:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: The least rise of the latest time alone that would likely fail `max_drift`.
      required: [since, relative_change, relative_interval, detectable_change]
      title: RecentDrift
      description: The run of latest times that most surely rose, against the reference's typical time.
    Drift:
      type: object
      properties:
        reference_mse: {type: number, format: double}
        relative_change:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: Null where `reference_mse` is 0.
        relative_interval:
          anyOf:
          - type: array
            items:
              anyOf:
              - {type: number, format: double}
              - {type: 'null'}
            minItems: 2
            maxItems: 2
          - {type: 'null'}
          description: Widened for `looks`. An end without a bound is null.
        verdict:
          enum: [better, worse, inconclusive, identical]
          type: string
        recent:
          anyOf:
          - {$ref: '#/components/schemas/RecentDrift'}
          - {type: 'null'}
          description: Null unless both have `time`, and the reference has 8 times or more.
        plainly_worse: {type: boolean, description: 'The MSE has risen too far for any dependence between
            rows to excuse it. That fails `max_drift`, whatever the verdict.'}
        detectable_change:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: The least rise in all these rows that would likely fail `max_drift`, or show without
            that rule. Null where none would.
      required: [reference_mse, relative_change, relative_interval, verdict, recent, plainly_worse, detectable_change]
      title: Drift
      description: The MSE against that of an earlier period.
    Finding:
      type: object
      properties:
        conditions:
          type: array
          items: {type: string}
          description: Given to `where`, they select the slice's rows.
        n: {type: integer, format: int64}
        ratio:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: Its loss over the baseline's there or, without one, over that of other rows with
            predictions of the same size. Null where it has no bound, as against a loss of 0.
        ratio_interval:
          anyOf:
          - type: array
            items: {type: number, format: double}
            minItems: 2
            maxItems: 2
          - {type: 'null'}
        adjusted_p_value: {type: number, description: From rows that had no part in the search., format: double}
      required: [conditions, n, ratio, ratio_interval, adjusted_p_value]
      title: Finding
      description: A slice of the rows in which the model fails.
    SliceSearch:
      type: object
      properties:
        features:
          type: array
          items: {type: string}
        n: {type: integer, description: 'The rows searched, which of a long stream are a sample.', format: int64}
        detectable_ratio:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: A slice of a tenth of the rows is likely to be missed below this ratio. Null where
            no slice could have been found.
      required: [features, n, detectable_ratio]
      title: SliceSearch
      description: What was searched for slices.
    Evaluation:
      type: object
      properties:
        n: {type: integer, description: 'The rows used: complete, and of positive weight.', format: int64}
        dropped: {type: integer, description: The rows left out for a missing value., format: int64}
        notes:
          type: array
          items: {$ref: '#/components/schemas/Note'}
          description: Why a figure is null, or how to read it.
        names:
          type: object
          additionalProperties: {type: string}
          description: The name of each field's column, and under `data`, of the files. The columns of
            a matrix are `x.0`, `x.1` and so on.
        where:
          type: array
          items: {type: string}
          description: The conditions that chose the rows from a table.
        left_out:
          anyOf:
          - type: array
            items: {$ref: '#/components/schemas/LeftOut'}
          - {type: 'null'}
          default: null
          description: 'With `where`: how many rows each condition left out.'
        gate:
          anyOf:
          - {$ref: '#/components/schemas/Gate'}
          - {type: 'null'}
          description: Null without rules. A failed gate is still status 200.
        confidence: {type: number, format: double}
        method:
          enum: [paired_t, cluster_jackknife, diebold_mariano, panel]
          type: string
          description: What the intervals and tests assume of the rows.
        method_reason: {type: string, description: 'Why that method was used, as a sentence.'}
        dependent_on:
          type: array
          items: {type: string}
          description: The columns that the tests took as clusters or time, declared or found.
        holds_for: {type: string, description: 'Which new rows, clusters or times the intervals speak
            of, as a sentence.'}
        only_on:
          anyOf:
          - {type: string}
          - {type: 'null'}
          description: Such as "on these 4 dates", where the times were too few beside the clusters to
            speak of other times.
        advice:
          anyOf:
          - {type: string}
          - {type: 'null'}
          description: What would settle an inconclusive comparison with the baseline.
        ordered_columns:
          type: array
          items: {type: string}
          description: 'The segment columns with an order of their own: bands and periods.'
        loss:
          enum: [squared, absolute, pinball, crps]
          type: string
          description: What the verdicts, slices and ranking rest on.
        quantile:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: Of the pinball loss.
        transform:
          anyOf:
          - {const: log1p, type: string}
          - {type: 'null'}
          description: Every figure is of values so transformed.
        scaled: {type: boolean, description: Every figure is of errors divided by their rows' scales.}
        season:
          anyOf:
          - {type: integer, format: int64}
          - {type: 'null'}
          description: The steps of the differences that the scales are from.
        comparison:
          anyOf:
          - {$ref: '#/components/schemas/Comparison'}
          - {type: 'null'}
          description: Null if `baseline` predicted no row.
        scores: {$ref: '#/components/schemas/Scores'}
        cluster_mean_rmse:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: The plain mean of the RMSE of each `cluster`, or each cluster and `origin`. With
            `history`, the mean RMSSE.
        mean_loss: {type: number, description: 'The mean of `loss`, which by default is the MSE.', format: double}
        cluster_mean_loss:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: The plain mean of the mean loss of each `cluster`, or cluster and `origin`.
        mse_interval:
          anyOf:
          - type: array
            items: {type: number, format: double}
            minItems: 2
            maxItems: 2
          - {type: 'null'}
          description: Corrected for skewness. Never below 0.
        rmse_interval:
          anyOf:
          - type: array
            items: {type: number, format: double}
            minItems: 2
            maxItems: 2
          - {type: 'null'}
        uncertainty:
          anyOf:
          - {$ref: '#/components/schemas/Uncertainty'}
          - {type: 'null'}
          description: With `sigma`, or `lower` and `upper`.
        decomposition: {$ref: '#/components/schemas/Decomposition'}
        segments:
          type: array
          items: {$ref: '#/components/schemas/Segment'}
          description: By column. Bands and periods are in their own order, and other labels in order
            of first appearance.
        timeline:
          anyOf:
          - type: array
            items: {$ref: '#/components/schemas/Span'}
          - {type: 'null'}
          description: 'With `time`: at most 128 spans, in order.'
        change:
          anyOf:
          - {$ref: '#/components/schemas/Change'}
          - {type: 'null'}
          description: With `time`. Null where no step is shown.
        detectable_change:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: 'Where no step is shown: the least `ratio` of a rise halfway through the timeline
            that would have been. Null under 12 spans.'
        worst_run:
          anyOf:
          - {$ref: '#/components/schemas/WorstRun'}
          - {type: 'null'}
          description: With `time`, where no step is shown.
        drift:
          anyOf:
          - {$ref: '#/components/schemas/Drift'}
          - {type: 'null'}
          description: With `reference`.
        findings:
          anyOf:
          - type: array
            items: {$ref: '#/components/schemas/Finding'}
          - {type: 'null'}
          description: 'With `features` or `explain`: the slices that fail, the surest first.'
        slice_search:
          anyOf:
          - {$ref: '#/components/schemas/SliceSearch'}
          - {type: 'null'}
        worst_rows:
          type: array
          items: {$ref: '#/components/schemas/WorstRow'}
        regressed_rows:
          type: array
          items: {$ref: '#/components/schemas/WorstRow'}
          description: The rows where the candidate lost most against the baseline.
      required: [n, dropped, notes, names, where, left_out, gate, confidence, method, method_reason, dependent_on,
        holds_for, only_on, advice, ordered_columns, loss, quantile, transform, scaled, season, comparison,
        scores, cluster_mean_rmse, mean_loss, cluster_mean_loss, mse_interval, rmse_interval, uncertainty,
        decomposition, segments, timeline, change, detectable_change, worst_run, drift, findings, slice_search,
        worst_rows, regressed_rows]
      title: Evaluation
      description: 'The answer of `evaluate`: how good one model is, and whether it beats its baseline.'
    CompareRequest:
      type: object
      properties:
        allow_unused_targets: {type: boolean, default: false, description: 'A joined table may have targets
            that no row uses, as with late labels or a holdout. Otherwise they fail any gate.'}
        lags:
          anyOf:
          - {type: integer, maximum: 9007199254740992, minimum: 0, format: int64}
          - {type: 'null'}
          default: null
          description: Over how many times dependence reaches, such as twice the forecast horizon. Without
            `time`, a row's position is its time.
        independent: {type: boolean, default: false, description: 'Take rows as independent, whatever
            their columns or their order show.'}
        names:
          anyOf:
          - type: object
            additionalProperties: {type: string}
          - {type: 'null'}
          default: null
          description: What to call each field in text and reports. Columns fill it in.
        na_values:
          anyOf:
          - type: array
            items:
              anyOf:
              - {type: number, format: double}
              - {type: string}
          - {type: 'null'}
          default: null
          description: Further numbers and words that mean missing, such as -999 or timeout. An empty
            list, or the entry no-codes, says that other codes like -999 are real values.
        y_true:
          type: array
          items:
            type: [number, 'null']
            format: double
          description: The observed values.
        models:
          type: object
          additionalProperties:
            type: array
            items:
              type: [number, 'null']
              format: double
          description: The predictions of 2 to 200 models.
        sample_weight:
          anyOf:
          - type: array
            items:
              type: [number, 'null']
              format: double
          - {type: 'null'}
          default: null
          description: Not negative, and not all zero. A row of weight 0 counts for nothing.
        missing:
          enum: [refuse, drop]
          type: string
          default: refuse
          description: 'What a missing value does: `refuse` the request, or `drop` its row and count it.'
        season:
          anyOf:
          - {type: integer, maximum: 2147483648, minimum: 1, format: int64}
          - {type: 'null'}
          default: null
          description: Over how many steps the differences in `history` are taken, 1 by default. Beside
            `scale`, it says that the scales were made so.
        transform:
          anyOf:
          - {const: log1p, type: string}
          - {type: 'null'}
          default: null
          description: Of the target and the predictions. With log1p, `rmse` is the RMSLE.
        baseline:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          - type: array
            anyOf:
            - type: array
              items:
                type: [number, 'null']
                format: double
          default: null
          description: Another model's predictions, to compare, or one number for every row. A row that
            only it lacks is still scored, under `missing` drop.
        cluster:
          anyOf:
          - type: array
            items:
              anyOf:
              - {type: string}
              - {type: integer, format: int64}
              - {type: boolean}
              - {type: 'null'}
          - {type: 'null'}
          default: null
          description: Rows with one label are dependent.
        time:
          anyOf:
          - type: array
            items:
              anyOf:
              - {type: string}
              - {type: number, format: double}
              - {type: 'null'}
          - {type: 'null'}
          default: null
          description: A number, a date or a timestamp. Rows near in time are dependent. They may come
            in any order, and share a time.
        origin:
          anyOf:
          - type: array
            items:
              anyOf:
              - {type: string}
              - {type: number, format: double}
              - {type: 'null'}
          - {type: 'null'}
          default: null
          description: 'When each forecast was made, such as a cutoff. It adds the segment column `horizon`:
            the steps from there to `time`. With `history`, each has its own scales.'
        segments:
          anyOf:
          - type: object
            additionalProperties:
              type: array
              items:
                anyOf:
                - {type: string}
                - {type: number, format: double}
                - {type: boolean}
                - {type: 'null'}
          - {type: 'null'}
          default: null
          description: Labels to break the result down by.
        bins:
          anyOf:
          - type: object
            additionalProperties:
              anyOf:
              - {type: integer, minimum: 1, maximum: 1000, format: int64}
              - type: array
                items: {type: number, format: double}
                maxItems: 1000
              - type: string
                enum: [day, week, month, quarter, year, none]
          - {type: 'null'}
          default: null
          description: Segment name to a count of bands of equal size, a list of edges, or a period. A
            band holds its lower edge. A column of measurements gets five bands by default, and `none`
            keeps it as labels.
        cross:
          anyOf:
          - type: array
            items:
              type: array
              items: {type: string}
          - {type: 'null'}
          default: null
          description: Lists of segment names. Each gives a segment for every combination.
        row_id:
          anyOf:
          - type: array
            items:
              anyOf:
              - {type: string}
              - {type: integer, format: int64}
              - {type: boolean}
              - {type: 'null'}
          - {type: 'null'}
          default: null
          description: Names the rows. Rows with one id are a cluster, if `cluster` is absent. A join's
            one key is the default.
        scale:
          anyOf:
          - type: array
            items:
              type: [number, 'null']
              format: double
          - {type: 'null'}
          default: null
          description: A positive number for each row, which divides its errors. It must come from other
            rows than those that are scored.
        time_format:
          anyOf:
          - {type: string, maxLength: 100}
          - {type: 'null'}
          default: null
          description: A strptime pattern for dates in text, such as %d/%m/%Y. It is needed only where
            a column's own values leave day and month open.
        loss:
          enum: [squared, absolute, pinball]
          type: string
          default: squared
          description: What the verdicts, slices and ranking rest on. `pinball` takes `quantile`.
        quantile:
          anyOf:
          - {type: number, exclusiveMaximum: 1, exclusiveMinimum: 0, format: double}
          - {type: 'null'}
          default: null
          description: The quantile that the models predict, such as 0.9, for `pinball`.
        require_better: {type: boolean, default: false, description: 'Gate: the verdict is `better`. In
            a ranking, the best model''s.'}
        min_rows:
          anyOf:
          - {type: integer, maximum: 9007199254740992, minimum: 0, format: int64}
          - {type: 'null'}
          default: null
          description: 'Gate: at least this many rows were scored, and compared.'
        confidence: {type: number, exclusiveMaximum: 1, exclusiveMinimum: 0, default: 0.95, description: Of
            all intervals and verdicts., format: double}
      required: [y_true, models]
      title: CompareRequest
      additionalProperties: false
    AdjustedComparison:
      type: object
      properties:
        n: {type: integer, description: The rows that both models predicted. All figures here cover those.,
          format: int64}
        mse: {type: number, description: The candidate's., format: double}
        baseline_mse: {type: number, format: double}
        mean_loss: {type: number, description: 'The mean of `loss`, which by default is the MSE.', format: double}
        baseline_mean_loss: {type: number, format: double}
        difference: {type: number, description: Of the mean losses. Negative is better., format: double}
        relative_change:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: '`difference` / `baseline_mean_loss`.'
        relative_interval:
          anyOf:
          - type: array
            items:
              anyOf:
              - {type: number, format: double}
              - {type: 'null'}
            minItems: 2
            maxItems: 2
          - {type: 'null'}
          description: Of `relative_change`. Never below −1. An end without a bound is null.
        standard_error:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: Of `difference`.
        interval:
          anyOf:
          - type: array
            items: {type: number, format: double}
            minItems: 2
            maxItems: 2
          - {type: 'null'}
          description: Of `difference`.
        p_value:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: Two-sided, for a ratio of 1.
        method:
          enum: [paired_t, cluster_jackknife, diebold_mariano, panel]
          type: string
        verdict:
          enum: [better, worse, inconclusive, identical]
          type: string
        adjusted_p_value:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: Holm's, over all tested segments or models. It decides `verdict`.
      required: [n, mse, baseline_mse, mean_loss, baseline_mean_loss, difference, relative_change, relative_interval,
        standard_error, interval, p_value, method, verdict, adjusted_p_value]
      title: AdjustedComparison
      description: One of several comparisons, whose verdict allows for their number.
    RankedModel:
      type: object
      properties:
        name: {type: string}
        scores: {$ref: '#/components/schemas/Scores'}
        cluster_mean_rmse:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: The plain mean of the RMSE of each `cluster`, or each cluster and `origin`. With
            `history`, the mean RMSSE.
        mean_loss: {type: number, description: 'The mean of `loss`, which by default is the MSE.', format: double}
        cluster_mean_loss:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: The plain mean of the mean loss of each `cluster`, or cluster and `origin`.
        mse_interval:
          anyOf:
          - type: array
            items: {type: number, format: double}
            minItems: 2
            maxItems: 2
          - {type: 'null'}
          description: Corrected for skewness. Never below 0.
        in_best_set: {type: boolean}
        beaten_by:
          anyOf:
          - {type: string}
          - {type: 'null'}
          description: The best of the models that rule it out.
        gap:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: Its loss over that of `best`, less 1. Null for `best` and against a loss of 0.
        gap_interval:
          anyOf:
          - type: array
            items:
              anyOf:
              - {type: number, format: double}
              - {type: 'null'}
            minItems: 2
            maxItems: 2
          - {type: 'null'}
          description: Of `gap`. It does not allow for the number of models.
        comparison:
          anyOf:
          - {$ref: '#/components/schemas/AdjustedComparison'}
          - {type: 'null'}
          description: Against `baseline`.
      required: [name, scores, cluster_mean_rmse, mean_loss, cluster_mean_loss, mse_interval, in_best_set,
        beaten_by, gap, gap_interval, comparison]
      title: RankedModel
      description: One model of a ranking.
    RankedSegment:
      type: object
      properties:
        column: {type: string}
        value:
          anyOf:
          - {type: string}
          - {type: 'null'}
          description: The label. Blank labels are the segment null.
        n: {type: integer, format: int64}
        mse:
          type: object
          additionalProperties: {type: number, format: double}
          description: Of each model, by name.
        mean_loss:
          type: object
          additionalProperties: {type: number, format: double}
          description: Likewise.
      required: [column, value, n, mse, mean_loss]
      title: RankedSegment
      description: Each model's MSE in one segment.
    Ranking:
      type: object
      properties:
        n: {type: integer, description: 'The rows used: complete, and of positive weight.', format: int64}
        dropped: {type: integer, description: The rows left out for a missing value., format: int64}
        notes:
          type: array
          items: {$ref: '#/components/schemas/Note'}
          description: Why a figure is null, or how to read it.
        names:
          type: object
          additionalProperties: {type: string}
          description: The name of each field's column, and under `data`, of the files. The columns of
            a matrix are `x.0`, `x.1` and so on.
        where:
          type: array
          items: {type: string}
          description: The conditions that chose the rows from a table.
        left_out:
          anyOf:
          - type: array
            items: {$ref: '#/components/schemas/LeftOut'}
          - {type: 'null'}
          default: null
          description: 'With `where`: how many rows each condition left out.'
        gate:
          anyOf:
          - {$ref: '#/components/schemas/Gate'}
          - {type: 'null'}
          description: Null without rules. A failed gate is still status 200.
        confidence: {type: number, format: double}
        method:
          enum: [paired_t, cluster_jackknife, diebold_mariano, panel]
          type: string
          description: What the intervals and tests assume of the rows.
        method_reason: {type: string, description: 'Why that method was used, as a sentence.'}
        dependent_on:
          type: array
          items: {type: string}
          description: The columns that the tests took as clusters or time, declared or found.
        holds_for: {type: string, description: 'Which new rows, clusters or times the intervals speak
            of, as a sentence.'}
        only_on:
          anyOf:
          - {type: string}
          - {type: 'null'}
          description: Such as "on these 4 dates", where the times were too few beside the clusters to
            speak of other times.
        advice:
          anyOf:
          - {type: string}
          - {type: 'null'}
          description: What would settle an inconclusive comparison with the baseline.
        ordered_columns:
          type: array
          items: {type: string}
          description: 'The segment columns with an order of their own: bands and periods.'
        loss:
          enum: [squared, absolute, pinball, crps]
          type: string
          description: What the verdicts, slices and ranking rest on.
        quantile:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: Of the pinball loss.
        transform:
          anyOf:
          - {const: log1p, type: string}
          - {type: 'null'}
          description: Every figure is of values so transformed.
        scaled: {type: boolean, description: Every figure is of errors divided by their rows' scales.}
        season:
          anyOf:
          - {type: integer, format: int64}
          - {type: 'null'}
          description: The steps of the differences that the scales are from.
        best: {type: string, description: The model with the lowest mean loss.}
        best_set:
          type: array
          items: {type: string}
          description: The models that cannot be ruled out as the best. A baseline counts among them,
            under the name of its column.
        models:
          type: array
          items: {$ref: '#/components/schemas/RankedModel'}
          description: By rising mean loss.
        segments:
          type: array
          items: {$ref: '#/components/schemas/RankedSegment'}
          description: In the order that `evaluate` gives them.
      required: [n, dropped, notes, names, where, left_out, gate, confidence, method, method_reason, dependent_on,
        holds_for, only_on, advice, ordered_columns, loss, quantile, transform, scaled, season, best,
        best_set, models, segments]
      title: Ranking
      description: 'The answer of `compare`: which model is best, and which cannot be told from it.'
    SummarizeRequest:
      type: object
      properties:
        allow_unused_targets: {type: boolean, default: false, description: 'A joined table may have targets
            that no row uses, as with late labels or a holdout. Otherwise they fail any gate.'}
        lags:
          anyOf:
          - {type: integer, maximum: 9007199254740992, minimum: 0, format: int64}
          - {type: 'null'}
          default: null
          description: Over how many times dependence reaches, such as twice the forecast horizon. Without
            `time`, a row's position is its time.
        independent: {type: boolean, default: false, description: 'Take rows as independent, whatever
            their columns or their order show.'}
        names:
          anyOf:
          - type: object
            additionalProperties: {type: string}
          - {type: 'null'}
          default: null
          description: What to call each field in text and reports. Columns fill it in.
        na_values:
          anyOf:
          - type: array
            items:
              anyOf:
              - {type: number, format: double}
              - {type: string}
          - {type: 'null'}
          default: null
          description: Further numbers and words that mean missing, such as -999 or timeout. An empty
            list, or the entry no-codes, says that other codes like -999 are real values.
        y_true:
          anyOf:
          - type: array
            items:
              type: [number, 'null']
              format: double
          - type: array
            items:
              type: array
              items:
                type: [number, 'null']
                format: double
              minItems: 1
          description: 'The observed values: a vector, or a column an output. Several outputs are the
            segment column `output`, and each cell then counts as a row.'
          type: array
        y_pred:
          anyOf:
          - type: array
            items:
              type: [number, 'null']
              format: double
          - type: array
            items:
              type: array
              items:
                type: [number, 'null']
                format: double
              minItems: 1
          description: The predictions, in the same shape.
          type: array
        sample_weight:
          anyOf:
          - type: array
            items:
              type: [number, 'null']
              format: double
          - {type: 'null'}
          default: null
          description: Not negative, and not all zero. A row of weight 0 counts for nothing.
        missing:
          enum: [refuse, drop]
          type: string
          default: refuse
          description: 'What a missing value does: `refuse` the request, or `drop` its row and count it.'
        season:
          anyOf:
          - {type: integer, maximum: 2147483648, minimum: 1, format: int64}
          - {type: 'null'}
          default: null
          description: Over how many steps the differences in `history` are taken, 1 by default. Beside
            `scale`, it says that the scales were made so.
        transform:
          anyOf:
          - {const: log1p, type: string}
          - {type: 'null'}
          default: null
          description: Of the target and the predictions. With log1p, `rmse` is the RMSLE.
        baseline:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          - type: array
            anyOf:
            - type: array
              items:
                type: [number, 'null']
                format: double
            - type: array
              items:
                type: array
                items:
                  type: [number, 'null']
                  format: double
                minItems: 1
          default: null
          description: Another model's predictions, to compare, or one number for every row. A row that
            only it lacks is still scored, under `missing` drop.
        cluster:
          anyOf:
          - type: array
            items:
              anyOf:
              - {type: string}
              - {type: integer, format: int64}
              - {type: boolean}
              - {type: 'null'}
          - {type: 'null'}
          default: null
          description: Rows with one label are dependent.
        time:
          anyOf:
          - type: array
            items:
              anyOf:
              - {type: string}
              - {type: number, format: double}
              - {type: 'null'}
          - {type: 'null'}
          default: null
          description: A number, a date or a timestamp. Rows near in time are dependent. They may come
            in any order, and share a time.
        origin:
          anyOf:
          - type: array
            items:
              anyOf:
              - {type: string}
              - {type: number, format: double}
              - {type: 'null'}
          - {type: 'null'}
          default: null
          description: 'When each forecast was made, such as a cutoff. It adds the segment column `horizon`:
            the steps from there to `time`. With `history`, each has its own scales.'
        segments:
          anyOf:
          - type: object
            additionalProperties:
              type: array
              items:
                anyOf:
                - {type: string}
                - {type: number, format: double}
                - {type: boolean}
                - {type: 'null'}
          - {type: 'null'}
          default: null
          description: Labels to break the result down by.
        bins:
          anyOf:
          - type: object
            additionalProperties:
              anyOf:
              - {type: integer, minimum: 1, maximum: 1000, format: int64}
              - type: array
                items: {type: number, format: double}
                maxItems: 1000
              - type: string
                enum: [day, week, month, quarter, year, none]
          - {type: 'null'}
          default: null
          description: Segment name to a count of bands of equal size, a list of edges, or a period. A
            band holds its lower edge. A column of measurements gets five bands by default, and `none`
            keeps it as labels.
        cross:
          anyOf:
          - type: array
            items:
              type: array
              items: {type: string}
          - {type: 'null'}
          default: null
          description: Lists of segment names. Each gives a segment for every combination.
        row_id:
          anyOf:
          - type: array
            items:
              anyOf:
              - {type: string}
              - {type: integer, format: int64}
              - {type: boolean}
              - {type: 'null'}
          - {type: 'null'}
          default: null
          description: Names the rows. Rows with one id are a cluster, if `cluster` is absent. A join's
            one key is the default.
        scale:
          anyOf:
          - {type: 'null'}
          - type: array
            anyOf:
            - type: array
              items:
                type: [number, 'null']
                format: double
            - type: array
              items:
                type: array
                items:
                  type: [number, 'null']
                  format: double
                minItems: 1
          default: null
          description: A positive number for each row, which divides its errors. It must come from other
            rows than those that are scored.
        time_format:
          anyOf:
          - {type: string, maxLength: 100}
          - {type: 'null'}
          default: null
          description: A strptime pattern for dates in text, such as %d/%m/%Y. It is needed only where
            a column's own values leave day and month open.
        loss:
          enum: [squared, absolute, pinball, crps]
          type: string
          default: squared
          description: What the verdicts, slices and ranking rest on. `pinball` takes `quantile`. `crps`
            takes `sigma` and `baseline_sigma`.
        quantile:
          anyOf:
          - {type: number, exclusiveMaximum: 1, exclusiveMinimum: 0, format: double}
          - {type: 'null'}
          default: null
          description: The quantile that the models predict, such as 0.9, for `pinball`.
        sigma:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          - type: array
            anyOf:
            - type: array
              items:
                type: [number, 'null']
                format: double
            - type: array
              items:
                type: array
                items:
                  type: [number, 'null']
                  format: double
                minItems: 1
          default: null
          description: 'The candidate''s standard deviation: one number, or one for each row.'
        baseline_sigma:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          - type: array
            anyOf:
            - type: array
              items:
                type: [number, 'null']
                format: double
            - type: array
              items:
                type: array
                items:
                  type: [number, 'null']
                  format: double
                minItems: 1
          default: null
          description: The baseline's, for `crps`. A gap in it is a gap in the baseline.
        lower:
          anyOf:
          - {type: 'null'}
          - type: array
            anyOf:
            - type: array
              items:
                type: [number, 'null']
                format: double
            - type: array
              items:
                type: array
                items:
                  type: [number, 'null']
                  format: double
                minItems: 1
          default: null
          description: 'In place of `sigma`: the lower end of the candidate''s interval.'
        upper:
          anyOf:
          - {type: 'null'}
          - type: array
            anyOf:
            - type: array
              items:
                type: [number, 'null']
                format: double
            - type: array
              items:
                type: array
                items:
                  type: [number, 'null']
                  format: double
                minItems: 1
          default: null
          description: Its upper end.
        level:
          anyOf:
          - {type: number, maximum: 0.999999, minimum: 0.001, format: double}
          - {type: 'null'}
          default: null
          description: The stated probability of that interval, such as 0.9. With `sigma`, that of the
            central interval for `min_coverage`, 0.95 by default.
        worst_rows: {type: integer, maximum: 1000, minimum: 0, default: 10, description: How many of the
            worst rows to list., format: int64}
        source:
          anyOf:
          - {type: string, maxLength: 1000}
          - {type: 'null'}
          default: null
          description: The name of this shard.
      required: [y_true, y_pred]
      title: SummarizeRequest
      additionalProperties: false
    StoredSummary: {type: object, additionalProperties: true, description: Made by summarize or merge.
        Store it or pass it on unchanged.}
    SummarizeResult:
      type: object
      properties:
        n: {type: integer, description: 'The rows used: complete, and of positive weight.', format: int64}
        dropped: {type: integer, description: The rows left out for a missing value., format: int64}
        notes:
          type: array
          items: {$ref: '#/components/schemas/Note'}
          description: Why a figure is null, or how to read it.
        names:
          type: object
          additionalProperties: {type: string}
          description: The name of each field's column, and under `data`, of the files. The columns of
            a matrix are `x.0`, `x.1` and so on.
        where:
          type: array
          items: {type: string}
          description: The conditions that chose the rows from a table.
        left_out:
          anyOf:
          - type: array
            items: {$ref: '#/components/schemas/LeftOut'}
          - {type: 'null'}
          default: null
          description: 'With `where`: how many rows each condition left out.'
        summary: {$ref: '#/components/schemas/StoredSummary'}
      required: [n, dropped, notes, names, where, left_out, summary]
      title: SummarizeResult
    MergeRequest:
      type: object
      properties:
        allow_unused_targets: {type: boolean, default: false, description: 'A joined table may have targets
            that no row uses, as with late labels or a holdout. Otherwise they fail any gate.'}
        lags:
          anyOf:
          - {type: integer, maximum: 9007199254740992, minimum: 0, format: int64}
          - {type: 'null'}
          default: null
          description: Over how many times dependence reaches, such as twice the forecast horizon. Without
            `time`, a row's position is its time.
        independent: {type: boolean, default: false, description: 'Take rows as independent, whatever
            their columns or their order show.'}
        max_mse:
          anyOf:
          - {type: number, minimum: 0, format: double}
          - {type: 'null'}
          default: null
          description: 'Gate: the MSE is at most this.'
        max_rmse:
          anyOf:
          - {type: number, minimum: 0, format: double}
          - {type: 'null'}
          default: null
          description: 'Gate: the RMSE is at most this.'
        min_r2:
          anyOf:
          - {type: number, maximum: 1, format: double}
          - {type: 'null'}
          default: null
          description: 'Gate: R² is at least this.'
        require_better: {type: boolean, default: false, description: 'Gate: the verdict is `better`. In
            a ranking, the best model''s.'}
        max_mse_increase:
          anyOf:
          - {type: number, minimum: -1, exclusiveMaximum: 1, format: double}
          - {type: string, pattern: '^(-[0-9]{1,2}|[0-9]{1,9})(\.[0-9]+)?%$'}
          - {type: 'null'}
          default: null
          description: 'Gate: `max_loss_increase`, where the loss is `squared`.'
        max_loss_increase:
          anyOf:
          - {type: number, minimum: -1, exclusiveMaximum: 1, format: double}
          - {type: string, pattern: '^(-[0-9]{1,2}|[0-9]{1,9})(\.[0-9]+)?%$'}
          - {type: 'null'}
          default: null
          description: 'Gate: the interval of the loss''s relative change ends at or below this, such
            as "2%" or 0.02.'
        no_worse_segments: {type: boolean, default: false, description: 'Gate: at least one segment was
            tested, none is `worse` or plainly worse, and nor are all rows together.'}
        min_coverage:
          anyOf:
          - {type: number, maximum: 1, minimum: 0, format: double}
          - {type: 'null'}
          default: null
          description: 'Gate: at least this share of the rows, such as 0.9, lie within the bounds, or
            within `sigma`''s central interval of `level`.'
        max_drift:
          anyOf:
          - {type: number, minimum: -1, exclusiveMaximum: 1, format: double}
          - {type: string, pattern: '^(-[0-9]{1,2}|[0-9]{1,9})(\.[0-9]+)?%$'}
          - {type: 'null'}
          default: null
          description: 'Gate: fails where the MSE, or that of the latest times, has surely risen by more
            than this, such as "10%" or 0.1.'
        min_rows:
          anyOf:
          - {type: integer, maximum: 9007199254740992, minimum: 0, format: int64}
          - {type: 'null'}
          default: null
          description: 'Gate: at least this many rows were scored, and compared.'
        confidence: {type: number, exclusiveMaximum: 1, exclusiveMinimum: 0, default: 0.95, description: Of
            all intervals and verdicts., format: double}
        worst_rows: {type: integer, maximum: 1000, minimum: 0, default: 10, description: How many of the
            worst rows to list., format: int64}
        reference:
          anyOf:
          - {type: object, additionalProperties: true}
          - {type: 'null'}
          default: null
          description: The summary of an earlier period, against which `drift` is measured.
        looks: {type: integer, maximum: 1000000, minimum: 1, default: 1, description: How many times this
            gate will be run. They share the drift's risk., format: int64}
        summaries:
          type: array
          items: {$ref: '#/components/schemas/StoredSummary'}
          minItems: 1
          description: From summarize or merge, in the order of their rows. Older formats open too.
        names:
          anyOf:
          - type: object
            additionalProperties: {type: string}
          - {type: 'null'}
          default: null
          description: What to call each field in text and reports, in place of stored names.
      required: [summaries]
      title: MergeRequest
      additionalProperties: false
    MergeResult:
      type: object
      properties:
        n: {type: integer, description: 'The rows used: complete, and of positive weight.', format: int64}
        dropped: {type: integer, description: The rows left out for a missing value., format: int64}
        notes:
          type: array
          items: {$ref: '#/components/schemas/Note'}
          description: Why a figure is null, or how to read it.
        names:
          type: object
          additionalProperties: {type: string}
          description: The name of each field's column, and under `data`, of the files. The columns of
            a matrix are `x.0`, `x.1` and so on.
        where:
          type: array
          items: {type: string}
          description: The conditions that chose the rows from a table.
        left_out:
          anyOf:
          - type: array
            items: {$ref: '#/components/schemas/LeftOut'}
          - {type: 'null'}
          default: null
          description: 'With `where`: how many rows each condition left out.'
        gate:
          anyOf:
          - {$ref: '#/components/schemas/Gate'}
          - {type: 'null'}
          description: Null without rules. A failed gate is still status 200.
        confidence: {type: number, format: double}
        method:
          enum: [paired_t, cluster_jackknife, diebold_mariano, panel]
          type: string
          description: What the intervals and tests assume of the rows.
        method_reason: {type: string, description: 'Why that method was used, as a sentence.'}
        dependent_on:
          type: array
          items: {type: string}
          description: The columns that the tests took as clusters or time, declared or found.
        holds_for: {type: string, description: 'Which new rows, clusters or times the intervals speak
            of, as a sentence.'}
        only_on:
          anyOf:
          - {type: string}
          - {type: 'null'}
          description: Such as "on these 4 dates", where the times were too few beside the clusters to
            speak of other times.
        advice:
          anyOf:
          - {type: string}
          - {type: 'null'}
          description: What would settle an inconclusive comparison with the baseline.
        ordered_columns:
          type: array
          items: {type: string}
          description: 'The segment columns with an order of their own: bands and periods.'
        loss:
          enum: [squared, absolute, pinball, crps]
          type: string
          description: What the verdicts, slices and ranking rest on.
        quantile:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: Of the pinball loss.
        transform:
          anyOf:
          - {const: log1p, type: string}
          - {type: 'null'}
          description: Every figure is of values so transformed.
        scaled: {type: boolean, description: Every figure is of errors divided by their rows' scales.}
        season:
          anyOf:
          - {type: integer, format: int64}
          - {type: 'null'}
          description: The steps of the differences that the scales are from.
        comparison:
          anyOf:
          - {$ref: '#/components/schemas/Comparison'}
          - {type: 'null'}
          description: Null if `baseline` predicted no row.
        scores: {$ref: '#/components/schemas/Scores'}
        cluster_mean_rmse:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: The plain mean of the RMSE of each `cluster`, or each cluster and `origin`. With
            `history`, the mean RMSSE.
        mean_loss: {type: number, description: 'The mean of `loss`, which by default is the MSE.', format: double}
        cluster_mean_loss:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: The plain mean of the mean loss of each `cluster`, or cluster and `origin`.
        mse_interval:
          anyOf:
          - type: array
            items: {type: number, format: double}
            minItems: 2
            maxItems: 2
          - {type: 'null'}
          description: Corrected for skewness. Never below 0.
        rmse_interval:
          anyOf:
          - type: array
            items: {type: number, format: double}
            minItems: 2
            maxItems: 2
          - {type: 'null'}
        uncertainty:
          anyOf:
          - {$ref: '#/components/schemas/Uncertainty'}
          - {type: 'null'}
          description: With `sigma`, or `lower` and `upper`.
        decomposition: {$ref: '#/components/schemas/Decomposition'}
        segments:
          type: array
          items: {$ref: '#/components/schemas/Segment'}
          description: By column. Bands and periods are in their own order, and other labels in order
            of first appearance.
        timeline:
          anyOf:
          - type: array
            items: {$ref: '#/components/schemas/Span'}
          - {type: 'null'}
          description: 'With `time`: at most 128 spans, in order.'
        change:
          anyOf:
          - {$ref: '#/components/schemas/Change'}
          - {type: 'null'}
          description: With `time`. Null where no step is shown.
        detectable_change:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: 'Where no step is shown: the least `ratio` of a rise halfway through the timeline
            that would have been. Null under 12 spans.'
        worst_run:
          anyOf:
          - {$ref: '#/components/schemas/WorstRun'}
          - {type: 'null'}
          description: With `time`, where no step is shown.
        drift:
          anyOf:
          - {$ref: '#/components/schemas/Drift'}
          - {type: 'null'}
          description: With `reference`.
        findings:
          anyOf:
          - type: array
            items: {$ref: '#/components/schemas/Finding'}
          - {type: 'null'}
          description: 'With `features` or `explain`: the slices that fail, the surest first.'
        slice_search:
          anyOf:
          - {$ref: '#/components/schemas/SliceSearch'}
          - {type: 'null'}
        worst_rows:
          type: array
          items: {$ref: '#/components/schemas/WorstRow'}
        regressed_rows:
          type: array
          items: {$ref: '#/components/schemas/WorstRow'}
          description: The rows where the candidate lost most against the baseline.
        summary: {$ref: '#/components/schemas/StoredSummary', description: 'Of all the parts, to merge
            further.'}
      required: [n, dropped, notes, names, where, left_out, gate, confidence, method, method_reason, dependent_on,
        holds_for, only_on, advice, ordered_columns, loss, quantile, transform, scaled, season, comparison,
        scores, cluster_mean_rmse, mean_loss, cluster_mean_loss, mse_interval, rmse_interval, uncertainty,
        decomposition, segments, timeline, change, detectable_change, worst_run, drift, findings, slice_search,
        worst_rows, regressed_rows, summary]
      title: MergeResult
    GradientRequest:
      type: object
      properties:
        names:
          anyOf:
          - type: object
            additionalProperties: {type: string}
          - {type: 'null'}
          default: null
          description: What to call each field in text and reports. Columns fill it in.
        na_values:
          anyOf:
          - type: array
            items:
              anyOf:
              - {type: number, format: double}
              - {type: string}
          - {type: 'null'}
          default: null
          description: Further numbers and words that mean missing, such as -999 or timeout. An empty
            list, or the entry no-codes, says that other codes like -999 are real values.
        y_true:
          anyOf:
          - type: array
            items:
              type: [number, 'null']
              format: double
          - type: array
            items:
              type: array
              items:
                type: [number, 'null']
                format: double
              minItems: 1
          description: 'The targets: a vector or a matrix.'
          type: array
        y_pred:
          anyOf:
          - type: array
            items:
              type: [number, 'null']
              format: double
          - type: array
            items:
              type: array
              items:
                type: [number, 'null']
                format: double
              minItems: 1
          description: The predictions, in the same shape.
          type: array
        sample_weight:
          anyOf:
          - type: array
            items:
              type: [number, 'null']
              format: double
          - {type: 'null'}
          default: null
          description: Not negative, and not all zero. A row of weight 0 counts for nothing.
        loss:
          enum: [squared, absolute, huber, cross_entropy]
          type: string
          default: squared
          description: The loss. `cross_entropy` is binary.
        delta: {type: number, exclusiveMinimum: 0, default: 1.0, description: Where the Huber loss turns
            linear., format: double}
        link:
          enum: [identity, sigmoid]
          type: string
          default: identity
          description: With `sigmoid`, `y_pred` holds logits.
        reduction:
          enum: [mean, sum]
          type: string
          default: mean
          description: The weighted mean or sum of all values.
        hessian: {type: boolean, default: false, description: Also return the diagonal of the Hessian.}
      required: [y_true, y_pred]
      title: GradientRequest
      description: Asks for a loss and its derivatives.
      additionalProperties: false
    GradientResult:
      type: object
      properties:
        n: {type: integer, description: 'The rows used: complete, and of positive weight.', format: int64}
        dropped: {type: integer, description: The rows left out for a missing value., format: int64}
        notes:
          type: array
          items: {$ref: '#/components/schemas/Note'}
          description: Why a figure is null, or how to read it.
        names:
          type: object
          additionalProperties: {type: string}
          description: The name of each field's column, and under `data`, of the files. The columns of
            a matrix are `x.0`, `x.1` and so on.
        where:
          type: array
          items: {type: string}
          description: The conditions that chose the rows from a table.
        left_out:
          anyOf:
          - type: array
            items: {$ref: '#/components/schemas/LeftOut'}
          - {type: 'null'}
          default: null
          description: 'With `where`: how many rows each condition left out.'
        value: {type: number, description: The reduced loss., format: double}
        gradient:
          anyOf:
          - type: array
            items: {type: number, format: double}
          - type: array
            items:
              type: array
              items: {type: number, format: double}
          description: ∂value/∂y_pred, in the shape of `y_pred`.
        hessian:
          anyOf:
          - type: array
            items: {type: number, format: double}
          - type: array
            items:
              type: array
              items: {type: number, format: double}
          - {type: 'null'}
          description: ∂²value/∂y_pred², if asked for.
      required: [n, dropped, notes, names, where, left_out, value, gradient, hessian]
      title: GradientResult
      description: Holds a loss and its derivatives.
    BestConstantRequest:
      type: object
      properties:
        names:
          anyOf:
          - type: object
            additionalProperties: {type: string}
          - {type: 'null'}
          default: null
          description: What to call each field in text and reports. Columns fill it in.
        na_values:
          anyOf:
          - type: array
            items:
              anyOf:
              - {type: number, format: double}
              - {type: string}
          - {type: 'null'}
          default: null
          description: Further numbers and words that mean missing, such as -999 or timeout. An empty
            list, or the entry no-codes, says that other codes like -999 are real values.
        y_true:
          type: array
          items:
            type: [number, 'null']
            format: double
          description: The observed values.
        group:
          anyOf:
          - type: array
            items:
              anyOf:
              - {type: string}
              - {type: integer, format: int64}
              - {type: boolean}
              - {type: 'null'}
          - {type: 'null'}
          default: null
          description: Asks for the best constant of each group.
        sample_weight:
          anyOf:
          - type: array
            items:
              type: [number, 'null']
              format: double
          - {type: 'null'}
          default: null
          description: Not negative, and not all zero. A row of weight 0 counts for nothing.
        candidates:
          anyOf:
          - type: array
            items: {type: number, format: double}
          - {type: 'null'}
          default: null
          description: Constants to compare with the best.
        missing:
          enum: [refuse, drop]
          type: string
          default: refuse
          description: 'What a missing value does: `refuse` the request, or `drop` its row and count it.'
      required: [y_true]
      title: BestConstantRequest
      description: Asks for the constant with the least squared error.
      additionalProperties: false
    Candidate:
      type: object
      properties:
        constant: {type: number, format: double}
        mse: {type: number, format: double}
        excess: {type: number, description: 'Its MSE above the least: (constant − mean)².', format: double}
        derivative: {type: number, description: 'The slope of the MSE there: 2 (constant − mean).', format: double}
      required: [constant, mse, excess, derivative]
      title: Candidate
      description: Compares one constant with the best.
    Group:
      type: object
      properties:
        value:
          anyOf:
          - {type: string}
          - {type: 'null'}
          description: The label. Blank labels are the group null.
        n: {type: integer, format: int64}
        constant: {type: number, format: double}
        mse: {type: number, format: double}
      required: [value, n, constant, mse]
      title: Group
      description: Holds the best constant of one group.
    BestConstantResult:
      type: object
      properties:
        n: {type: integer, description: 'The rows used: complete, and of positive weight.', format: int64}
        dropped: {type: integer, description: The rows left out for a missing value., format: int64}
        notes:
          type: array
          items: {$ref: '#/components/schemas/Note'}
          description: Why a figure is null, or how to read it.
        names:
          type: object
          additionalProperties: {type: string}
          description: The name of each field's column, and under `data`, of the files. The columns of
            a matrix are `x.0`, `x.1` and so on.
        where:
          type: array
          items: {type: string}
          description: The conditions that chose the rows from a table.
        left_out:
          anyOf:
          - type: array
            items: {$ref: '#/components/schemas/LeftOut'}
          - {type: 'null'}
          default: null
          description: 'With `where`: how many rows each condition left out.'
        constant: {type: number, description: 'The mean, which has the least MSE.', format: double}
        mse: {type: number, description: 'Its MSE, which is the variance.', format: double}
        median: {type: number, description: The middle of the constants with the least MAE., format: double}
        median_mae: {type: number, format: double}
        candidates:
          anyOf:
          - type: array
            items: {$ref: '#/components/schemas/Candidate'}
          - {type: 'null'}
        groups:
          anyOf:
          - type: array
            items: {$ref: '#/components/schemas/Group'}
          - {type: 'null'}
          description: In order of first appearance.
        within_variance:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: What no function of the group can remove.
        between_variance:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: What the group means remove.
      required: [n, dropped, notes, names, where, left_out, constant, mse, median, median_mae, candidates,
        groups, within_variance, between_variance]
      title: BestConstantResult
      description: Holds the best constants, overall and by group.
    OlsRequest:
      type: object
      properties:
        names:
          anyOf:
          - type: object
            additionalProperties: {type: string}
          - {type: 'null'}
          default: null
          description: What to call each field in text and reports. Columns fill it in.
        na_values:
          anyOf:
          - type: array
            items:
              anyOf:
              - {type: number, format: double}
              - {type: string}
          - {type: 'null'}
          default: null
          description: Further numbers and words that mean missing, such as -999 or timeout. An empty
            list, or the entry no-codes, says that other codes like -999 are real values.
        x:
          anyOf:
          - {type: 'null'}
          - type: array
            anyOf:
            - type: array
              items:
                type: [number, 'null']
                format: double
            - type: array
              items:
                type: array
                items:
                  type: [number, 'null']
                  format: double
                minItems: 1
          default: null
          description: 'The features: a vector, or a matrix with a column for each. Required, unless there
            are `factors`.'
        y:
          type: array
          items:
            type: [number, 'null']
            format: double
          description: The target.
        factors:
          anyOf:
          - type: object
            additionalProperties:
              type: array
              items:
                anyOf:
                - {type: string}
                - {type: number, format: double}
                - {type: boolean}
                - {type: 'null'}
          - {type: 'null'}
          default: null
          description: Categorical features, by name. Each level but the first in sorted order gets a
            0/1 column. A blank is a missing value.
        x_names:
          anyOf:
          - type: array
            items: {type: string}
          - {type: 'null'}
          default: null
          description: The names of the columns of `x`. Tables and frames fill it in.
        sample_weight:
          anyOf:
          - type: array
            items:
              type: [number, 'null']
              format: double
          - {type: 'null'}
          default: null
          description: 'Not negative, and not all zero. A row of weight 0 counts for nothing. Weights
            are precisions: 1 / variance.'
        fit_intercept: {type: boolean, default: true, description: Whether the model has a constant term.}
        degree: {type: integer, maximum: 20, minimum: 1, default: 1, description: Fits a polynomial in
            a single column., format: int64}
        covariance:
          enum: [classical, hc3]
          type: string
          default: classical
          description: '`hc3` gives standard errors that allow for an uneven spread.'
        cluster:
          anyOf:
          - type: array
            items:
              anyOf:
              - {type: string}
              - {type: integer, format: int64}
              - {type: boolean}
              - {type: 'null'}
          - {type: 'null'}
          default: null
          description: Gives standard errors that allow for related rows under each label.
        confidence: {type: number, exclusiveMaximum: 1, exclusiveMinimum: 0, default: 0.95, description: Of
            all intervals., format: double}
        x_new:
          anyOf:
          - type: array
            items: {type: number, format: double}
          - type: array
            items:
              type: array
              items: {type: number, format: double}
              minItems: 1
          - {type: 'null'}
          default: null
          description: Rows to predict. In JSON only.
        factors_new:
          anyOf:
          - type: object
            additionalProperties:
              type: array
              items:
                anyOf:
                - {type: string}
                - {type: number, format: double}
                - {type: boolean}
                - {type: 'null'}
          - {type: 'null'}
          default: null
          description: The levels of the rows to predict. In JSON only.
        missing:
          enum: [refuse, drop]
          type: string
          default: refuse
          description: 'What a missing value does: `refuse` the request, or `drop` its row and count it.'
      required: [y]
      title: OlsRequest
      description: Asks for a least-squares fit.
      additionalProperties: false
    Term:
      type: object
      properties:
        name: {type: string, description: '`intercept`, a column, `column^2`, or `factor=level`.'}
        coefficient: {type: number, format: double}
        standard_error:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
        interval:
          anyOf:
          - type: array
            items: {type: number, format: double}
            minItems: 2
            maxItems: 2
          - {type: 'null'}
          description: Of the coefficient.
        p_value:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: Two-sided, from Student's t.
      required: [name, coefficient, standard_error, interval, p_value]
      title: Term
      description: Holds one coefficient and its uncertainty.
    OlsResult:
      type: object
      properties:
        n: {type: integer, description: 'The rows used: complete, and of positive weight.', format: int64}
        dropped: {type: integer, description: The rows left out for a missing value., format: int64}
        notes:
          type: array
          items: {$ref: '#/components/schemas/Note'}
          description: Why a figure is null, or how to read it.
        names:
          type: object
          additionalProperties: {type: string}
          description: The name of each field's column, and under `data`, of the files. The columns of
            a matrix are `x.0`, `x.1` and so on.
        where:
          type: array
          items: {type: string}
          description: The conditions that chose the rows from a table.
        left_out:
          anyOf:
          - type: array
            items: {$ref: '#/components/schemas/LeftOut'}
          - {type: 'null'}
          default: null
          description: 'With `where`: how many rows each condition left out.'
        terms:
          type: array
          items: {$ref: '#/components/schemas/Term'}
          description: The intercept first, then `x`, then any factors.
        reference_levels:
          type: object
          additionalProperties: {type: string}
          description: Each factor's first level, from which its terms are differences.
        covariance:
          enum: [classical, hc3, cluster]
          type: string
          description: The kind of the standard errors.
        clusters:
          anyOf:
          - {type: integer, format: int64}
          - {type: 'null'}
          description: How many there are. Null without `cluster`.
        confidence: {type: number, format: double}
        coefficients:
          type: array
          items: {type: number, format: double}
          description: Those of `terms`, without the intercept.
        intercept: {type: number, description: 0 if none is fitted., format: double}
        standard_errors:
          anyOf:
          - type: array
            items: {type: number, format: double}
          - {type: 'null'}
          description: Null if any of them is undefined.
        intercept_standard_error:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
        p_values:
          anyOf:
          - type: array
            items: {type: number, format: double}
          - {type: 'null'}
          description: Null if any of them is undefined.
        intercept_p_value:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
        residual_sd:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: √(Σ w e² / (n − rank)).
        mse: {type: number, format: double}
        rmse: {type: number, format: double}
        r2:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: About the mean, with or without an intercept.
        adjusted_r2:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: About 0 where the model has no constant.
        log_likelihood:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: Gaussian, with the variance σ² / weight.
        aic:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: 2 rank − 2 log_likelihood.
        bic:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: rank · ln n − 2 log_likelihood.
        rank: {type: integer, description: 'The independent columns, the intercept among them.', format: int64}
        condition_number:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: Of the columns at unit length, centred where there is an intercept.
        predictions:
          anyOf:
          - type: array
            items: {type: number, format: double}
          - type: array
            items:
              type: array
              items: {type: number, format: double}
          - {type: 'null'}
          description: For `x_new` and `factors_new`.
        prediction_intervals:
          anyOf:
          - type: array
            items: {type: number, format: double}
          - type: array
            items:
              type: array
              items: {type: number, format: double}
          - {type: 'null'}
          description: For each prediction, the [low, high] of a new observation of weight 1. Only with
            classical errors.
      required: [n, dropped, notes, names, where, left_out, terms, reference_levels, covariance, clusters,
        confidence, coefficients, intercept, standard_errors, intercept_standard_error, p_values, intercept_p_value,
        residual_sd, mse, rmse, r2, adjusted_r2, log_likelihood, aic, bic, rank, condition_number, predictions,
        prediction_intervals]
      title: OlsResult
      description: Holds a least-squares fit, with its standard errors.
    DecomposeRequest:
      type: object
      properties:
        names:
          anyOf:
          - type: object
            additionalProperties: {type: string}
          - {type: 'null'}
          default: null
          description: What to call each field in text and reports. Columns fill it in.
        na_values:
          anyOf:
          - type: array
            items:
              anyOf:
              - {type: number, format: double}
              - {type: string}
          - {type: 'null'}
          default: null
          description: Further numbers and words that mean missing, such as -999 or timeout. An empty
            list, or the entry no-codes, says that other codes like -999 are real values.
        y_true:
          type: array
          items:
            type: [number, 'null']
            format: double
          description: The observed values.
        y_pred:
          type: array
          items:
            type: [number, 'null']
            format: double
          description: The predictions.
        sample_weight:
          anyOf:
          - type: array
            items:
              type: [number, 'null']
              format: double
          - {type: 'null'}
          default: null
          description: Not negative, and not all zero. A row of weight 0 counts for nothing.
        missing:
          enum: [refuse, drop]
          type: string
          default: refuse
          description: 'What a missing value does: `refuse` the request, or `drop` its row and count it.'
      required: [y_true, y_pred]
      title: DecomposeRequest
      description: Asks for the parts of a model's MSE.
      additionalProperties: false
    DecomposeResult:
      type: object
      properties:
        mse: {type: number, format: double}
        mean_error: {type: number, format: double}
        mean_error_squared: {type: number, format: double}
        error_variance: {type: number, format: double}
        calibration: {$ref: '#/components/schemas/Calibration'}
        n: {type: integer, description: 'The rows used: complete, and of positive weight.', format: int64}
        dropped: {type: integer, description: The rows left out for a missing value., format: int64}
        notes:
          type: array
          items: {$ref: '#/components/schemas/Note'}
          description: Why a figure is null, or how to read it.
        names:
          type: object
          additionalProperties: {type: string}
          description: The name of each field's column, and under `data`, of the files. The columns of
            a matrix are `x.0`, `x.1` and so on.
        where:
          type: array
          items: {type: string}
          description: The conditions that chose the rows from a table.
        left_out:
          anyOf:
          - type: array
            items: {$ref: '#/components/schemas/LeftOut'}
          - {type: 'null'}
          default: null
          description: 'With `where`: how many rows each condition left out.'
      required: [mse, mean_error, mean_error_squared, error_variance, calibration, n, dropped, notes,
        names, where, left_out]
      title: DecomposeResult
      description: Splits the MSE into offset and spread, and into calibration terms.
    BiasVarianceRequest:
      type: object
      properties:
        names:
          anyOf:
          - type: object
            additionalProperties: {type: string}
          - {type: 'null'}
          default: null
          description: What to call each field in text and reports. Columns fill it in.
        na_values:
          anyOf:
          - type: array
            items:
              anyOf:
              - {type: number, format: double}
              - {type: string}
          - {type: 'null'}
          default: null
          description: Further numbers and words that mean missing, such as -999 or timeout. An empty
            list, or the entry no-codes, says that other codes like -999 are real values.
        y_true:
          type: array
          items:
            type: [number, 'null']
            format: double
          description: The observed values.
        y_pred:
          anyOf:
          - type: array
            items:
              type: [number, 'null']
              format: double
          - type: array
            items:
              type: array
              items:
                type: [number, 'null']
                format: double
              minItems: 1
          description: A column for each retrained model.
          type: array
        f_true:
          anyOf:
          - type: array
            items:
              type: [number, 'null']
              format: double
          - {type: 'null'}
          default: null
          description: The signal without noise, where it is known.
        sample_weight:
          anyOf:
          - type: array
            items:
              type: [number, 'null']
              format: double
          - {type: 'null'}
          default: null
          description: Not negative, and not all zero. A row of weight 0 counts for nothing.
        missing:
          enum: [refuse, drop]
          type: string
          default: refuse
          description: 'What a missing value does: `refuse` the request, or `drop` its row and count it.'
      required: [y_true, y_pred]
      title: BiasVarianceRequest
      description: Asks for the bias and the variance of retrained models.
      additionalProperties: false
    BiasVarianceResult:
      type: object
      properties:
        n: {type: integer, description: 'The rows used: complete, and of positive weight.', format: int64}
        dropped: {type: integer, description: The rows left out for a missing value., format: int64}
        notes:
          type: array
          items: {$ref: '#/components/schemas/Note'}
          description: Why a figure is null, or how to read it.
        names:
          type: object
          additionalProperties: {type: string}
          description: The name of each field's column, and under `data`, of the files. The columns of
            a matrix are `x.0`, `x.1` and so on.
        where:
          type: array
          items: {type: string}
          description: The conditions that chose the rows from a table.
        left_out:
          anyOf:
          - type: array
            items: {$ref: '#/components/schemas/LeftOut'}
          - {type: 'null'}
          default: null
          description: 'With `where`: how many rows each condition left out.'
        mse: {type: number, description: The mean over rows and models., format: double}
        bias_squared: {type: number, format: double}
        variance: {type: number, description: 'Of the models about their mean, divided by their number.',
          format: double}
        noise:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
        cross_term:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: Tends to 0 as the rows grow.
        ensemble_mse: {type: number, description: The MSE of the models' mean prediction., format: double}
      required: [n, dropped, notes, names, where, left_out, mse, bias_squared, variance, noise, cross_term,
        ensemble_mse]
      title: BiasVarianceResult
      description: Splits the MSE into bias, variance and noise.
    GaussianNllRequest:
      type: object
      properties:
        names:
          anyOf:
          - type: object
            additionalProperties: {type: string}
          - {type: 'null'}
          default: null
          description: What to call each field in text and reports. Columns fill it in.
        na_values:
          anyOf:
          - type: array
            items:
              anyOf:
              - {type: number, format: double}
              - {type: string}
          - {type: 'null'}
          default: null
          description: Further numbers and words that mean missing, such as -999 or timeout. An empty
            list, or the entry no-codes, says that other codes like -999 are real values.
        y_true:
          type: array
          items:
            type: [number, 'null']
            format: double
          description: The observed values.
        y_pred:
          type: array
          items:
            type: [number, 'null']
            format: double
          description: The predictions.
        sample_weight:
          anyOf:
          - type: array
            items:
              type: [number, 'null']
              format: double
          - {type: 'null'}
          default: null
          description: Not negative, and not all zero. A row of weight 0 counts for nothing.
        missing:
          enum: [refuse, drop]
          type: string
          default: refuse
          description: 'What a missing value does: `refuse` the request, or `drop` its row and count it.'
        sigma:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          - type: array
            anyOf:
            - type: array
              items:
                type: [number, 'null']
                format: double
          default: null
          description: 'The standard deviation: one number, or one for each row.'
        variance:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          - type: array
            anyOf:
            - type: array
              items:
                type: [number, 'null']
                format: double
          default: null
          description: Or its square, likewise.
      required: [y_true, y_pred]
      title: GaussianNllRequest
      description: Asks for the likelihood of the errors under a Gaussian.
      additionalProperties: false
    Coverage:
      type: object
      properties:
        level: {type: number, description: The probability of the central interval., format: double}
        observed:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: The weighted share of rows inside it.
      required: [level, observed]
      title: Coverage
      description: Says how many rows a central interval holds.
    GaussianNllResult:
      type: object
      properties:
        n: {type: integer, description: 'The rows used: complete, and of positive weight.', format: int64}
        dropped: {type: integer, description: The rows left out for a missing value., format: int64}
        notes:
          type: array
          items: {$ref: '#/components/schemas/Note'}
          description: Why a figure is null, or how to read it.
        names:
          type: object
          additionalProperties: {type: string}
          description: The name of each field's column, and under `data`, of the files. The columns of
            a matrix are `x.0`, `x.1` and so on.
        where:
          type: array
          items: {type: string}
          description: The conditions that chose the rows from a table.
        left_out:
          anyOf:
          - type: array
            items: {$ref: '#/components/schemas/LeftOut'}
          - {type: 'null'}
          default: null
          description: 'With `where`: how many rows each condition left out.'
        nll:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: The weighted sum.
        mean_nll:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
        sigma:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: Null where it was given by row.
        mse: {type: number, format: double}
        coverage:
          type: array
          items: {$ref: '#/components/schemas/Coverage'}
      required: [n, dropped, notes, names, where, left_out, nll, mean_nll, sigma, mse, coverage]
      title: GaussianNllResult
      description: Holds the negative log-likelihood, and the coverage of its intervals.
    GradientDescentRequest:
      type: object
      properties:
        names:
          anyOf:
          - type: object
            additionalProperties: {type: string}
          - {type: 'null'}
          default: null
          description: What to call each field in text and reports. Columns fill it in.
        na_values:
          anyOf:
          - type: array
            items:
              anyOf:
              - {type: number, format: double}
              - {type: string}
          - {type: 'null'}
          default: null
          description: Further numbers and words that mean missing, such as -999 or timeout. An empty
            list, or the entry no-codes, says that other codes like -999 are real values.
        x:
          anyOf:
          - type: array
            items:
              type: [number, 'null']
              format: double
          - type: array
            items:
              type: array
              items:
                type: [number, 'null']
                format: double
              minItems: 1
          description: 'The features: a vector, or a matrix with a column for each.'
          type: array
        y:
          type: array
          items:
            type: [number, 'null']
            format: double
          description: The target.
        missing:
          enum: [refuse, drop]
          type: string
          default: refuse
          description: 'What a missing value does: `refuse` the request, or `drop` its row and count it.'
        learning_rate:
          anyOf:
          - {type: number, exclusiveMinimum: 0, format: double}
          - {type: 'null'}
          default: null
          description: By default, a safe one.
        steps: {type: integer, minimum: 1, default: 1000, description: 'At most 1,000,000.', format: int64}
        standardize: {type: boolean, default: false, description: Descend on columns of mean 0 and variance
            1.}
        optimizer:
          enum: [gd, sgd, adam]
          type: string
          default: gd
          description: '`gd` uses all rows in every step.'
        batch_size:
          anyOf:
          - {type: integer, minimum: 1, format: int64}
          - {type: 'null'}
          default: null
          description: Rows in a step. By default, 32 for `sgd` and all for `adam`.
        seed: {type: integer, maximum: 4294967295, minimum: 0, default: 0, description: Seeds the random
            draws., format: int64}
      required: [x, y]
      title: GradientDescentRequest
      description: Asks for gradient descent on the MSE of a linear model.
      additionalProperties: false
    TracePoint:
      type: object
      properties:
        step: {type: integer, format: int64}
        mse: {type: number, format: double}
      required: [step, mse]
      title: TracePoint
      description: Holds the MSE after one step.
    GradientDescentResult:
      type: object
      properties:
        n: {type: integer, description: 'The rows used: complete, and of positive weight.', format: int64}
        dropped: {type: integer, description: The rows left out for a missing value., format: int64}
        notes:
          type: array
          items: {$ref: '#/components/schemas/Note'}
          description: Why a figure is null, or how to read it.
        names:
          type: object
          additionalProperties: {type: string}
          description: The name of each field's column, and under `data`, of the files. The columns of
            a matrix are `x.0`, `x.1` and so on.
        where:
          type: array
          items: {type: string}
          description: The conditions that chose the rows from a table.
        left_out:
          anyOf:
          - type: array
            items: {$ref: '#/components/schemas/LeftOut'}
          - {type: 'null'}
          default: null
          description: 'With `where`: how many rows each condition left out.'
        status:
          enum: [converged, unfinished, diverged]
          type: string
          description: '`converged`: `mse` exceeds the optimum by at most 1e-10 of the mean of y².'
        optimizer:
          enum: [gd, sgd, adam]
          type: string
        batch_size: {type: integer, description: The rows in a step., format: int64}
        learning_rate: {type: number, description: The one that was used., format: double}
        critical_learning_rate: {type: number, description: 'Above it, plain descent on all rows diverges.
            Batches can diverge below it.', format: double}
        eigenvalue_min: {type: number, format: double}
        eigenvalue_max: {type: number, format: double}
        condition_number:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: The steps needed grow with it.
        coefficients:
          anyOf:
          - type: array
            items: {type: number, format: double}
          - {type: 'null'}
          description: In the units of `x`.
        intercept:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
        mse:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
        optimal_mse: {type: number, description: That of least squares., format: double}
        trace:
          type: array
          items: {$ref: '#/components/schemas/TracePoint'}
          description: At most 200 points, closest near step 0.
      required: [n, dropped, notes, names, where, left_out, status, optimizer, batch_size, learning_rate,
        critical_learning_rate, eigenvalue_min, eigenvalue_max, condition_number, coefficients, intercept,
        mse, optimal_mse, trace]
      title: GradientDescentResult
      description: Sets the descent beside the exact optimum.
    RobustFitRequest:
      type: object
      properties:
        names:
          anyOf:
          - type: object
            additionalProperties: {type: string}
          - {type: 'null'}
          default: null
          description: What to call each field in text and reports. Columns fill it in.
        na_values:
          anyOf:
          - type: array
            items:
              anyOf:
              - {type: number, format: double}
              - {type: string}
          - {type: 'null'}
          default: null
          description: Further numbers and words that mean missing, such as -999 or timeout. An empty
            list, or the entry no-codes, says that other codes like -999 are real values.
        x:
          anyOf:
          - type: array
            items:
              type: [number, 'null']
              format: double
          - type: array
            items:
              type: array
              items:
                type: [number, 'null']
                format: double
              minItems: 1
          description: 'The features: a vector, or a matrix with a column for each.'
          type: array
        y:
          type: array
          items:
            type: [number, 'null']
            format: double
          description: The target.
        missing:
          enum: [refuse, drop]
          type: string
          default: refuse
          description: 'What a missing value does: `refuse` the request, or `drop` its row and count it.'
        method:
          enum: [mm, huber, theil_sen, ransac]
          type: string
          default: mm
          description: '`huber` resists only wild y. The others also resist far x.'
        seed: {type: integer, maximum: 4294967295, minimum: 0, default: 0, description: Seeds the random
            draws., format: int64}
      required: [x, y]
      title: RobustFitRequest
      description: Asks for a fit that a few wild points cannot drag away.
      additionalProperties: false
    Line:
      type: object
      properties:
        coefficients:
          type: array
          items: {type: number, format: double}
        intercept: {type: number, format: double}
      required: [coefficients, intercept]
      title: Line
      description: Holds the parameters of a linear model.
    RobustFitResult:
      type: object
      properties:
        coefficients:
          type: array
          items: {type: number, format: double}
        intercept: {type: number, format: double}
        n: {type: integer, description: 'The rows used: complete, and of positive weight.', format: int64}
        dropped: {type: integer, description: The rows left out for a missing value., format: int64}
        notes:
          type: array
          items: {$ref: '#/components/schemas/Note'}
          description: Why a figure is null, or how to read it.
        names:
          type: object
          additionalProperties: {type: string}
          description: The name of each field's column, and under `data`, of the files. The columns of
            a matrix are `x.0`, `x.1` and so on.
        where:
          type: array
          items: {type: string}
          description: The conditions that chose the rows from a table.
        left_out:
          anyOf:
          - type: array
            items: {$ref: '#/components/schemas/LeftOut'}
          - {type: 'null'}
          default: null
          description: 'With `where`: how many rows each condition left out.'
        terms:
          type: array
          items: {$ref: '#/components/schemas/Term'}
          description: The intercept first, then `x`, then any factors.
        method:
          enum: [mm, huber, theil_sen, ransac]
          type: string
        scale: {type: number, description: 'The median of |residual|, divided by 0.6745.', format: double}
        outliers:
          type: array
          items: {type: integer, format: int64}
          description: The rows whose |residual| is above 3 × `scale`, numbered in their table.
        outlier_sources:
          anyOf:
          - type: array
            items:
              anyOf:
              - {type: string}
              - {type: 'null'}
          - {type: 'null'}
          default: null
          description: The file of each of `outliers`, where there are several.
        ols: {$ref: '#/components/schemas/Line', description: 'Least squares, to compare.'}
      required: [coefficients, intercept, n, dropped, notes, names, where, left_out, terms, method, scale,
        outliers, outlier_sources, ols]
      title: RobustFitResult
      description: Sets a robust fit beside least squares.
    ValidationCurveRequest:
      type: object
      properties:
        names:
          anyOf:
          - type: object
            additionalProperties: {type: string}
          - {type: 'null'}
          default: null
          description: What to call each field in text and reports. Columns fill it in.
        na_values:
          anyOf:
          - type: array
            items:
              anyOf:
              - {type: number, format: double}
              - {type: string}
          - {type: 'null'}
          default: null
          description: Further numbers and words that mean missing, such as -999 or timeout. An empty
            list, or the entry no-codes, says that other codes like -999 are real values.
        x:
          type: array
          items:
            type: [number, 'null']
            format: double
          description: The single feature.
        y:
          type: array
          items:
            type: [number, 'null']
            format: double
          description: The target.
        max_degree: {type: integer, maximum: 20, minimum: 0, default: 10, description: The highest degree
            to try., format: int64}
        f_true:
          anyOf:
          - type: array
            items:
              type: [number, 'null']
              format: double
          - {type: 'null'}
          default: null
          description: The signal without noise, where it is known.
        noise_variance:
          anyOf:
          - {type: number, minimum: 0, format: double}
          - {type: 'null'}
          default: null
          description: Goes with `f_true`.
        missing:
          enum: [refuse, drop]
          type: string
          default: refuse
          description: 'What a missing value does: `refuse` the request, or `drop` its row and count it.'
      required: [x, y]
      title: ValidationCurveRequest
      description: Asks for the errors of polynomials of rising degree.
      additionalProperties: false
    Degree:
      type: object
      properties:
        degree: {type: integer, format: int64}
        train_mse:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
        validation_mse:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: Exact leave-one-out.
        standard_error:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: Of `validation_mse`, as a mean over rows.
        bias_squared:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: Null without `f_true`.
        variance:
          anyOf:
          - {type: number, format: double}
          - {type: 'null'}
          description: Null without `f_true`.
      required: [degree, train_mse, validation_mse, standard_error, bias_squared, variance]
      title: Degree
      description: Holds the errors of the polynomial of one degree.
    ValidationCurveResult:
      type: object
      properties:
        n: {type: integer, description: 'The rows used: complete, and of positive weight.', format: int64}
        dropped: {type: integer, description: The rows left out for a missing value., format: int64}
        notes:
          type: array
          items: {$ref: '#/components/schemas/Note'}
          description: Why a figure is null, or how to read it.
        names:
          type: object
          additionalProperties: {type: string}
          description: The name of each field's column, and under `data`, of the files. The columns of
            a matrix are `x.0`, `x.1` and so on.
        where:
          type: array
          items: {type: string}
          description: The conditions that chose the rows from a table.
        left_out:
          anyOf:
          - type: array
            items: {$ref: '#/components/schemas/LeftOut'}
          - {type: 'null'}
          default: null
          description: 'With `where`: how many rows each condition left out.'
        best_degree:
          anyOf:
          - {type: integer, format: int64}
          - {type: 'null'}
          description: The lowest with the least `validation_mse`.
        simplest_degree:
          anyOf:
          - {type: integer, format: int64}
          - {type: 'null'}
          description: The lowest whose `validation_mse` is within one standard error of the best's.
        degrees:
          type: array
          items: {$ref: '#/components/schemas/Degree'}
      required: [n, dropped, notes, names, where, left_out, best_degree, simplest_degree, degrees]
      title: ValidationCurveResult
      description: Holds the errors by degree, and names the best.
  responses:
    Unreadable:
      description: '- `unreadable-body`: The body cannot be read.'
      headers:
        Sqerr-Version: {$ref: '#/components/headers/Sqerr-Version'}
        X-Request-ID: {$ref: '#/components/headers/X-Request-ID'}
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          examples:
            unreadable-body:
              value:
                type: /problems/unreadable-body
                title: The body cannot be read
                status: 400
                detail: 'cannot read the JSON: NaN at byte 33 is not JSON. Send null for a missing value.'
                errors:
                - {pointer: '', detail: 'cannot read the JSON: NaN at byte 33 is not JSON. Send null for
                    a missing value.'}
    Unauthorized:
      description: '- `unauthorized`: The token is wrong or absent.'
      headers:
        Sqerr-Version: {$ref: '#/components/headers/Sqerr-Version'}
        X-Request-ID: {$ref: '#/components/headers/X-Request-ID'}
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          examples:
            unauthorized:
              value:
                type: /problems/unauthorized
                title: The token is wrong or absent
                status: 401
                detail: 'the token is wrong or absent. Send the header Authorization: Bearer TOKEN.'
                errors:
                - {pointer: '', detail: 'the token is wrong or absent. Send the header Authorization:
                    Bearer TOKEN.'}
    NotFound:
      description: '- `not-found`: There is nothing at this path.'
      headers:
        Sqerr-Version: {$ref: '#/components/headers/Sqerr-Version'}
        X-Request-ID: {$ref: '#/components/headers/X-Request-ID'}
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          examples:
            not-found:
              value:
                type: /problems/not-found
                title: There is nothing at this path
                status: 404
                detail: 'there is nothing here. POST to /v1/ and one of: score, evaluate, compare, summarize,
                  merge, gradient, best-constant, ols, decompose, bias-variance, gaussian-nll, gradient-descent,
                  robust-fit, validation-curve.'
                errors:
                - {pointer: '', detail: 'there is nothing here. POST to /v1/ and one of: score, evaluate,
                    compare, summarize, merge, gradient, best-constant, ols, decompose, bias-variance,
                    gaussian-nll, gradient-descent, robust-fit, validation-curve.'}
    TooLarge:
      description: '- `too-large`: The request is over a limit.'
      headers:
        Sqerr-Version: {$ref: '#/components/headers/Sqerr-Version'}
        X-Request-ID: {$ref: '#/components/headers/X-Request-ID'}
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          examples:
            too-large:
              value:
                type: /problems/too-large
                title: The request is over a limit
                status: 413
                detail: the body is over the limit of 256.0MiB. Send fewer rows at a time, merge summaries
                  in stages, or ask the operator to raise --max-body.
                errors:
                - {pointer: '', detail: 'the body is over the limit of 256.0MiB. Send fewer rows at a
                    time, merge summaries in stages, or ask the operator to raise --max-body.'}
    UnsupportedMediaType:
      description: '- `unsupported-media-type`: The format is not supported.'
      headers:
        Sqerr-Version: {$ref: '#/components/headers/Sqerr-Version'}
        X-Request-ID: {$ref: '#/components/headers/X-Request-ID'}
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          examples:
            unsupported-media-type:
              value:
                type: /problems/unsupported-media-type
                title: The format is not supported
                status: 415
                detail: cannot read 'application/xml'. Set Content-Type to application/json or text/csv
                  or text/tab-separated-values or application/x-ndjson or application/jsonl or application/vnd.apache.parquet
                  or application/x-parquet or application/vnd.apache.arrow.stream or application/vnd.apache.arrow.file
                  or multipart/form-data.
                errors:
                - {pointer: '', detail: cannot read 'application/xml'. Set Content-Type to application/json
                    or text/csv or text/tab-separated-values or application/x-ndjson or application/jsonl
                    or application/vnd.apache.parquet or application/x-parquet or application/vnd.apache.arrow.stream
                    or application/vnd.apache.arrow.file or multipart/form-data.}
    Unusable:
      description: |-
        - `invalid-value`: A value is not valid.
        - `unknown-field`: A field is unknown.
        - `shape-mismatch`: The arrays do not line up.
        - `missing-value`: A value is missing.
        - `no-rows`: No row is usable.
        - `out-of-domain`: A value is outside its domain.
        - `conflicting-fields`: The fields do not go together.
        - `overflow`: A result is outside the range of float64.
        - `unknown-column`: A column is not in the table.
        - `ambiguous-table`: The table can be read in more than one way.
        - `invalid-summary`: A summary cannot be merged.
        - `repeated-rows`: The same rows are there twice.
        - `unmatched-rows`: The rows cannot be paired.
      headers:
        Sqerr-Version: {$ref: '#/components/headers/Sqerr-Version'}
        X-Request-ID: {$ref: '#/components/headers/X-Request-ID'}
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          examples:
            missing-value:
              value:
                type: /problems/missing-value
                title: A value is missing
                status: 422
                detail: '/y_pred/1: the value is missing. Fill it in, or set `missing` to "drop" to leave
                  such rows out.'
                errors:
                - {pointer: /y_pred/1, detail: 'the value is missing. Fill it in, or set `missing` to
                    "drop" to leave such rows out.'}
            shape-mismatch:
              value:
                type: /problems/shape-mismatch
                title: The arrays do not line up
                status: 422
                detail: '/y_pred: has 1 rows, but `y_true` has 2. Send one row for each observation in
                  every field.'
                errors:
                - {pointer: /y_pred, detail: 'has 1 rows, but `y_true` has 2. Send one row for each observation
                    in every field.'}
            unknown-column:
              value:
                type: /problems/unknown-column
                title: A column is not in the table
                status: 422
                detail: 'line 1: there is no column ''y_true''. Name one of: ''price''.'
                errors:
                - {pointer: /y_true, detail: 'line 1: there is no column ''y_true''. Name one of: ''price''.',
                  line: 1}
    Busy:
      description: '- `busy`: The service is busy.'
      headers:
        Sqerr-Version: {$ref: '#/components/headers/Sqerr-Version'}
        X-Request-ID: {$ref: '#/components/headers/X-Request-ID'}
        Retry-After:
          description: The seconds to wait.
          required: true
          schema: {type: string}
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          examples:
            busy:
              value:
                type: /problems/busy
                title: The service is busy
                status: 503
                detail: the worker has no room for this request now. Retry in a second.
                errors:
                - {pointer: '', detail: the worker has no room for this request now. Retry in a second.}
  headers:
    Sqerr-Version:
      description: The version of the service.
      required: true
      schema: {type: string}
    X-Request-ID:
      description: Names the request in the log. A caller's own is kept if it is a plain word.
      required: true
      schema: {type: string}
  securitySchemes:
    token: {type: http, scheme: bearer}
