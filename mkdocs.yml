site_name: askfirst
strict: true
use_directory_urls: false  # So that the site also opens from a folder.
hooks: [scripts/docs.py]

theme:
  name: material
  font: false  # The site loads nothing from other hosts.
  features: [navigation.sections, navigation.footer, content.code.copy]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 3}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
            show_labels: false
            show_signature_annotations: true
            separate_signature: true
            show_if_no_docstring: true
            show_attribute_values: false
            inherited_members: true
            merge_init_into_class: true
            members_order: source
            filters: ["!^_", "!^model_config$"]

nav:
  - index.md
  - install.md
  - tutorial.md
  - concepts.md
  - Measure:
      - guides/run-the-demos.md
      - guides/write-a-suite.md
      - guides/measure-any-agent.md
      - guides/write-cases.md
      - guides/draft-cases-from-tickets.md
      - guides/choose-a-model.md
      - guides/read-a-report.md
      - guides/share-a-report.md
      - guides/work-with-runs.md
      - guides/run-in-ci.md
      - guides/run-at-scale.md
  - Enforce:
      - guides/draft-a-policy.md
      - guides/write-a-policy.md
      - guides/identify-records.md
      - guides/add-a-reader.md
      - guides/speak-other-languages.md
      - guides/ask-later.md
      - guides/watch-in-production.md
  - Audit:
      - guides/audit-logs.md
  - Integrations:
      - integrations/index.md
      - integrations/pydantic-ai.md
      - integrations/langchain.md
      - integrations/openai-agents.md
      - integrations/claude-sdk.md
      - integrations/own-loop.md
      - integrations/proxy.md
      - integrations/guarantees.md
  - Reference:
      - reference/commands.md
      - reference/policy.md
      - reference/suite.md
      - reference/python.md
      - reference/json.md
      - reference/statistics.md
      - reference/file-limits.md
  - measurements.md
