# The papers' own settings. A split column in the corpus still overrides their splits.

# Tran and Kavuluru's best variant: grid ranking with the selective cut-off.
cpc_sparse:
  fields: ${globals:cpc_paper.fields}
  ngrams: ${globals:cpc_paper.ngrams}
  split: {order: random, test_share: 0.3, tune_share: 0.3}
  tree: {enabled: false}
  hierarchy: {enabled: true}
  ranking: {ranker: grid, cutoff: selective}

# The French paper tests on the patents published from 2020 on.
ipc_subgroup:
  test_from: 2020-01-01
ipc_group:
  test_from: 2020-01-01
