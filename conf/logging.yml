version: 1
disable_existing_loggers: false

formatters:
  plain:
    format: "%(asctime)s %(levelname)-7s %(message)s"
    datefmt: "%H:%M:%S"

handlers:
  console:
    class: logging.StreamHandler
    formatter: plain
    stream: ext://sys.stdout

loggers:
  patent_pipelines: {level: INFO}
  kedro: {level: WARNING}
  # These repeat an error that the command reports by itself.
  kedro.runner: {level: ERROR}
  kedro.pipeline.node: {level: CRITICAL}

root:
  level: WARNING
  handlers: [console]
