site_name: wordvec
site_dir: build/site
use_directory_urls: false
exclude_docs: |
  docstrings.py
  __pycache__/
  benchmarks/results.md
  benchmarks/*.png

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections, search.highlight]

validation:
  anchors: warn
  omitted_files: warn
  unrecognized_links: warn

markdown_extensions:
  - admonition
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: numpy
            docstring_options: {warn_unknown_params: false}  # some are taken as **keywords
            docstring_section_style: list
            extensions: [docs/docstrings.py]
            filters: ["!^_", "!^(check|from_parts|nearest|of|restore|stored)$"]
            inherited_members: true
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false

nav:
  - Quick start: index.md
  - Guides:
      - training.md
      - corpus.md
      - glove.md
      - vectors.md
      - evaluation.md
      - measures.md
      - documents.md
      - counts.md
      - classify.md
      - recommend.md
      - graphs.md
      - contextual.md
      - clusters.md
      - gpu.md
  - Moving over:
      - from-gensim.md
      - from-fasttext.md
      - word2vec-tool.md
      - glove-tools.md
  - Reference:
      - reference/models.md
      - reference/vectors.md
      - reference/text.md
      - reference/documents.md
      - reference/contextual.md
      - reference/replacements.md
  - The project:
      - formats.md
      - compatibility.md
      - benchmarks.md
      - architecture.md
