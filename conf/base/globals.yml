# The CPC paper's features (Tran and Kavuluru, section 4), for cpc_study and for --env paper.
cpc_paper:
  fields: title+abstract+description
  ngrams:
    stem: false
    title_weight: 1
    min_df: 10
    sublinear_tf: false
