# docs/parameters.md lists every parameter. Keep your own in conf/local/parameters.yml.
# A block named after a pipeline applies to that pipeline alone.
#
# source: /data/patents
# level: group

cpc_study:
  fields: ${globals:cpc_paper.fields}
  ngrams: ${globals:cpc_paper.ngrams}

ipc_study:
  fields: title+abstract+claims+description
