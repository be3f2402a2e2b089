a further batch, with its time:
  datasets: {scores: "rule,failed\nemail,12\n"}
  given: "rule,failed\nemail,9\n"
  step: {dataset: scores, batch_time: taken_at}
  holds: {scores: "rule,failed,taken_at\nemail,12,2024-06-15 12:30:00\nemail,9,2024-06-15 12:30:00\n"}
equal snapshots are both kept:
  given: "a\n1\n"
  step: {dataset: d}
  more: {second: {type: snapshot, input: in, dataset: d}}
  holds: {d: "a\n1\n1\n"}
computed values keep their types and order:
  given: "n\n2\n10\n1\n"
  step: {dataset: d, input: sorted}
  more:
    more: {type: transform, input: in, set: {half: n * 0.5, big: n > 1, nothing: "null"}}
    sorted: {type: sort, input: more, by: n}
  holds: {d: "n,half,big,nothing\n1,0.5,false,\n2,1.0,true,\n10,5.0,true,\n"}
it can add to the dataset that the run reads:
  datasets: {d: "n\n1.1\n1.10\n"}
  step: {dataset: d, input: old}
  more: {old: {type: source, dataset: d}}
  holds: {d: "n\n1.1\n1.10\n1.1\n1.10\n"}
a schema change stops all outputs:
  datasets: {d: "a,b\n1,2\n"}
  given: "a,c\n1,x\n"
  step: {dataset: d}
  ports: [in]
  error: ["New: 'c' (text). Missing: 'b'. Existing: 'a'.", "`accept`, `exclude` or `optional`"]
a missing optional column is empty:
  datasets: {d: "a,b\n1,2\n"}
  given: "a\n3\n"
  step: {dataset: d, optional: b}
  holds: {d: "a,b\n1,2\n3,\n"}
  notes: "stay empty: 'b'"
the time cannot take a column that holds data:
  datasets: {d: "a,t\n1,2\n"}
  given: "a,t\n1,2\n"
  step: {dataset: d, batch_time: t}
  error: holds data
a dataset that keeps its batches is not replaced:
  datasets: {d: "a\n1\n"}
  given: "a\n2\n"
  step: {dataset: d, replace: true}
  error: keeps all its batches
