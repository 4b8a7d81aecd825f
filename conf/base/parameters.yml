# docs/parameters.md lists every parameter. Keep your own in conf/local/parameters.yml.
# A block named after a pipeline applies to that pipeline alone.

source: null  # data/01_raw/, or the synthetic demo if that holds no data
extra: null
schemes: null
data_dir: data

cpc_study:
  fields: ${globals:cpc_paper.fields}
  ngrams: ${globals:cpc_paper.ngrams}
