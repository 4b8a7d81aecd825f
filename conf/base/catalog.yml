# Every output is a folder that is replaced all at once, and reused only while its inputs match.

downloads:
  type: patent_pipelines.datasets.downloads.DownloadsDataset
  source: ${location:source}
  default: ${location:default_source}
  cache: ${location:data_dir}/cache
  credentials: uspto
  metadata: {kedro-viz: {layer: raw}}

patent_files:
  type: patent_pipelines.datasets.raw.PatentFilesDataset
  paths:
    source: ${location:source}
    extra: ${location:extra}
    default: ${location:default_source}
  metadata: {kedro-viz: {layer: raw}}

scheme_files:
  type: patent_pipelines.datasets.raw.GivenFilesDataset
  paths:
    schemes: ${location:schemes}
  metadata: {kedro-viz: {layer: raw}}

pair_files:
  type: patent_pipelines.datasets.raw.GivenFilesDataset
  paths:
    pairs: ${location:pairs}
  metadata: {kedro-viz: {layer: raw}}

routing_file:
  type: patent_pipelines.datasets.raw.GivenFilesDataset
  paths:
    routing: ${location:routing}
  metadata: {kedro-viz: {layer: raw}}

input_files:
  type: patent_pipelines.datasets.raw.GivenFilesDataset
  paths:
    input: ${location:input}
  metadata: {kedro-viz: {layer: raw}}

given_model:
  type: patent_pipelines.datasets.model.GivenModelDataset
  filepath: ${location:model}
  trained: ${location:data_dir}/06_models
  metadata: {kedro-viz: {layer: models}}

cache:
  type: patent_pipelines.datasets.cache.CacheDataset
  filepath: ${location:data_dir}/cache
  metadata: {kedro-viz: {layer: intermediate}}

corpus:
  type: patent_pipelines.datasets.results.CorpusDataset
  filepath: ${location:data_dir}/02_intermediate/corpus
  metadata: {kedro-viz: {layer: intermediate}}

"{pipeline}__split":
  type: patent_pipelines.datasets.results.SplitDataset
  filepath: ${location:data_dir}/03_primary/{pipeline}/split
  metadata: {kedro-viz: {layer: primary}}

"{pipeline}__scheme":
  type: patent_pipelines.datasets.results.SchemeDataset
  filepath: ${location:data_dir}/03_primary/{pipeline}/scheme
  metadata: {kedro-viz: {layer: primary}}

"{pipeline}__translator":
  type: patent_pipelines.datasets.results.TranslatorDataset
  filepath: ${location:data_dir}/03_primary/{pipeline}/translator
  metadata: {kedro-viz: {layer: primary}}

"{pipeline}__translations":
  type: patent_pipelines.datasets.results.TranslationsDataset
  filepath: ${location:data_dir}/03_primary/{pipeline}/translations
  metadata: {kedro-viz: {layer: primary}}

"{pipeline}__extracts":
  type: patent_pipelines.datasets.results.ExtractsDataset
  filepath: ${location:data_dir}/03_primary/{pipeline}/extracts
  metadata: {kedro-viz: {layer: primary}}

"{pipeline}__features":
  type: patent_pipelines.datasets.results.FeaturesDataset
  filepath: ${location:data_dir}/04_feature/{pipeline}
  metadata: {kedro-viz: {layer: feature}}

"{pipeline}__{kind}_scorers":
  type: patent_pipelines.datasets.results.ScorersDataset
  filepath: ${location:data_dir}/05_model_input/{pipeline}/{kind}
  metadata: {kedro-viz: {layer: model_input}}

"{pipeline}__tested_classifier":
  type: patent_pipelines.datasets.results.TestedClassifierDataset
  filepath: ${location:data_dir}/05_model_input/{pipeline}/tested
  metadata: {kedro-viz: {layer: model_input}}

"{pipeline}__classifier":
  type: patent_pipelines.datasets.results.ClassifierDataset
  filepath: ${location:data_dir}/06_models/{pipeline}
  metadata: {kedro-viz: {layer: models}}

"{pipeline}__predictions":
  type: patent_pipelines.datasets.results.PredictionsDataset
  filepath: ${location:data_dir}/07_model_output/{pipeline}
  metadata: {kedro-viz: {layer: model_output}}

"{pipeline}__cells":
  type: patent_pipelines.datasets.results.CellsDataset
  filepath: ${location:data_dir}/07_model_output/{pipeline}
  metadata: {kedro-viz: {layer: model_output}}

"{pipeline}__report":
  type: patent_pipelines.datasets.results.ReportDataset
  filepath: ${location:data_dir}/08_reporting/{pipeline}
  metadata: {kedro-viz: {layer: reporting}}
