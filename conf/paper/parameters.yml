# The papers' own settings. A split column in the corpus still overrides their splits.
beside_paper: true

# Tran and Kavuluru's best variant: grid ranking with the selective cut-off.
cpc_sparse:
  fields: ${globals:cpc_paper.fields}
  ngrams: ${globals:cpc_paper.ngrams}
  split: {order: random, test_share: 0.3, tune_share: 0.3, folds: 0}
  tree: {enabled: false}
  neighbours: {enabled: false}
  titles: {enabled: false}
  latent: {enabled: false}
  hierarchy: {enabled: true}
  ranking: {ranker: grid, cutoff: selective, documents: null}

# Zuo and others: one model per field, each the sum of three fine-tuned encoders.
ipc_group: &french_paper
  test_from: 2020-01-01
  split: {folds: 0}
  fields: title+abstract+claims+description
  translation: {fields: claims, learning_rate: 0.0001, dropout: 0.1}
  tree: {enabled: false}
  citations: {enabled: false}
  neighbours: {enabled: false}
  titles: {enabled: false}
  latent: {enabled: false}
  encoder: {enabled: false}
  lightxml: &paper_lightxml
    encoders:
      - almanach/camembert-base
      - google-bert/bert-base-multilingual-cased
      - FacebookAI/xlm-roberta-base
    fine_tune: true
    mode: flat
    plain: true
    epochs: 3
    batch_size: 16
    learning_rate: 0.0001
    head_learning_rate: 0.0001
    dropout: 0.5
    average_from: 3
  ranking: {ranker: weighted, cutoff: threshold, documents: null}
ipc_study: *french_paper

# For subgroups, dynamic negative sampling is its best method.
ipc_subgroup: &french_paper_subgroups
  <<: *french_paper
  lightxml:
    <<: *paper_lightxml
    mode: rank
cpc_subgroup: *french_paper_subgroups
