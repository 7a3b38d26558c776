name: Book

on:
  push:
    branches: [main]
  # An outside link can break while the course stays the same.
  schedule:
    - cron: "43 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  publish:
    if: github.event_name != 'schedule'
    runs-on: ubuntu-latest
    timeout-minutes: 20
    concurrency: pages
    permissions:
      contents: read
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v5
      - run: pipx run uv run --group book python tools/book.py
      - uses: actions/upload-pages-artifact@v4
        with:
          path: build/book
      - id: deploy
        uses: actions/deploy-pages@v4

  # Apart from publish, so that another site's outage does not hold the book back.
  linkcheck:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - run: pipx run uv run --group book python tools/book.py --check-links
